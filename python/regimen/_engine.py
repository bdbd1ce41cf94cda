"""The one engine of this process: started for the first config, and ended with the last."""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from ._errors import EngineError

if TYPE_CHECKING:
    from ._child import Child

_Result = TypeVar("_Result")
_Method = TypeVar("_Method", bound=Callable[..., Any])


class Lease(NamedTuple):
    """A config that is loaded in a child of one process."""

    child: Child
    handle: int
    pid: int

    def is_inherited(self) -> bool:
        """Report whether the lease came through a fork, so that it is another process's to use."""
        return self.pid != os.getpid()


def _undisturbed(method: _Method) -> _Method:
    """Mark a method of the engine that neither another thread nor the garbage collector may disturb."""

    @functools.wraps(method)
    def run(self: _Engine, *args: Any) -> Any:
        with self.lock:
            was_busy = self._is_busy
            try:
                self._is_busy = True
                return method(self, *args)
            finally:
                self._is_busy = was_busy
                self._tidy()

    return cast(_Method, run)


class _Engine:
    def __init__(self) -> None:
        # Hold the lock to make several calls with no other thread's between them.
        self.lock = threading.RLock()
        # The open leases of each child. A child that has died stays here until they are closed.
        self._leases: dict[Child, set[Lease]] = {}
        self._dropped: list[Lease] = []
        self._is_busy = False

    @_undisturbed
    def load(self, binary: str, params: dict[str, Any], /) -> tuple[Lease | None, Any]:
        """Load a config, and return its lease with the engine's reply. There is none if the reply is another answer."""
        from ._child import Child

        # There is one living child unless the program changes REGIMEN.
        usable = [child for child in list(self._leases) if child.binary == binary and child.is_alive()]
        child = usable[0] if usable else Child(binary)
        leases = self._leases.setdefault(child, set())
        reply = child.call("load", params)
        if not reply["config"]:
            return None, reply
        lease = Lease(child, reply["config"], os.getpid())
        leases.add(lease)
        return lease, reply

    @_undisturbed
    def kept_running(self, work: Callable[[], _Result], /) -> _Result:
        """Do some work, during which a child that has no config does not end."""
        return work()

    @_undisturbed
    def call(self, lease: Lease, method: str, params: dict[str, Any], /) -> Any:
        """Call a method of a config."""
        if lease not in self._leases.get(lease.child, ()):
            raise EngineError("the config is closed")
        return lease.child.call(method, {**params, "config": lease.handle})

    @_undisturbed
    def close(self, lease: Lease, /) -> None:
        """Free a config. One whose child has died is free already."""
        leases = self._leases.get(lease.child, set())
        if lease.is_inherited() or lease not in leases:
            return
        leases.remove(lease)
        with contextlib.suppress(EngineError):
            lease.child.call("close", {"config": lease.handle})

    def drop(self, lease: Lease) -> None:
        """Free a config for the garbage collector, which may run at any moment and so must never wait."""
        self._dropped.append(lease)
        if self.lock.acquire(blocking=False):
            try:
                self._tidy()
            finally:
                self.lock.release()

    def _tidy(self) -> None:
        """Free the dropped configs and end the children that have none, unless that would disturb a call."""
        if self._is_busy:
            return
        try:
            self._is_busy = True
            while self._dropped:
                with contextlib.suppress(ValueError):  # Nobody is left to hear of a failure to close.
                    self.close(self._dropped.pop())
            for child in [child for child, leases in self._leases.items() if not leases]:
                self._end(child)
        finally:
            self._is_busy = False

    def _end(self, child: Child) -> None:
        del self._leases[child]
        child.end()

    def end_all(self) -> None:
        """End every child, unless a daemon thread is in a call. That child ends with this process."""
        if self.lock.acquire(timeout=1):
            try:
                for child in list(self._leases):
                    self._end(child)
            finally:
                self.lock.release()

    def start_afresh(self) -> None:
        """In a forked process, forget the parent's children, and the lock that a lost thread may hold."""
        for child in self._leases:
            child.disown()
        _Engine.__init__(self)


engine = _Engine()
atexit.register(engine.end_all)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=engine.start_afresh)
