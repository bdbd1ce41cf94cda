"""The one engine of this process: started for the first config, and ended with the last."""

from __future__ import annotations

import atexit
import contextlib
import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from ._errors import EngineError

if TYPE_CHECKING:
    from ._child import Child

_T = TypeVar("_T")


class Lease:
    """A config that is loaded in a child of one process."""

    def __init__(self, child: Child, handle: int) -> None:
        self.child = child
        self.handle = handle
        self.pid = os.getpid()

    def is_inherited(self) -> bool:
        """Report whether the lease came through a fork, so that it is another process's to use."""
        return self.pid != os.getpid()


class _Engine:
    def __init__(self) -> None:
        # Hold the lock to make several calls with no other thread's between them.
        self.lock = threading.RLock()
        # The child that takes new configs, by its binary. There is one unless the program changes REGIMEN.
        self._children: dict[str, Child] = {}
        # The open leases of each child. A child that has died stays here until they are closed.
        self._leases: dict[Child, set[Lease]] = {}
        self._dropped: list[Lease] = []
        self._is_busy = False

    def load(self, binary: str, params: dict[str, Any]) -> tuple[Lease, Any]:
        """Load a config, and return its lease with the engine's reply."""
        from ._child import Child

        def work() -> tuple[Lease, Any]:
            child = self._children.get(binary)
            if child is None or not child.is_alive():
                child = self._children[binary] = Child(binary)
            leases = self._leases.setdefault(child, set())
            reply = child.call("load", params)
            lease = Lease(child, reply["config"])
            leases.add(lease)
            return lease, reply

        return self._alone(work)

    def call(self, lease: Lease, method: str, params: dict[str, Any]) -> Any:
        """Call a method of a config."""

        def work() -> Any:
            if lease not in self._leases.get(lease.child, ()):
                raise EngineError("the config is closed")
            return lease.child.call(method, {**params, "config": lease.handle})

        return self._alone(work)

    def close(self, lease: Lease) -> None:
        """Free a config. One whose child has died is free already."""

        def work() -> None:
            leases = self._leases.get(lease.child, set())
            if lease.is_inherited() or lease not in leases:
                return
            leases.remove(lease)
            with contextlib.suppress(EngineError):
                lease.child.call("close", {"config": lease.handle})

        self._alone(work)

    def _alone(self, work: Callable[[], _T]) -> _T:
        """Do work that neither another thread nor the garbage collector may disturb."""
        with self.lock:
            was_busy = self._is_busy
            try:
                self._is_busy = True
                return work()
            finally:
                self._is_busy = was_busy
                self._tidy()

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
        if child is self._children.get(child.binary):
            del self._children[child.binary]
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
        self.lock = threading.RLock()
        self._children = {}
        self._leases = {}
        self._dropped = []
        self._is_busy = False


engine = _Engine()
atexit.register(engine.end_all)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=engine.start_afresh)
