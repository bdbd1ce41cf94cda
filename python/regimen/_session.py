"""One config in the engine. Every other module reaches the engine through this class."""

from __future__ import annotations

import json
import os
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from . import _variables
from ._binary import find_binary
from ._engine import Lease, engine
from ._errors import EngineError


class Session:
    """Owns a config's place in the engine's process, and the snapshot that gives the same config in any other.

    A forked or unpickled copy loads itself into its own process's engine at its first call.
    """

    def __init__(self, source: dict[str, Any], env_read: frozenset[str], blocks: str | None = None) -> None:
        # The parameters of the engine's method "load" that give this very config. See `whole_source`.
        self.source = source
        self.env_read = env_read
        # The seals that have been made, or that a copy came with.
        self._seals: _variables.Seals = {}
        # The variables that a copy came with, until it has read the others. None stands for an unset one.
        self._carried: Mapping[str, str | None] | None = None
        self.is_closed = False
        # Whatever changes a block's state raises the generation, so that handles drop what they have cached.
        self.generation = 0
        self._lease: Lease | None = None
        # The blocks' state as it was in some generation, from which a copy starts.
        self._blocks = blocks
        self._blocks_generation = 0
        _sessions.add(self)

    @classmethod
    def of_copy(cls, copied: dict[str, Any]) -> Session:
        """Return the session of what `copied` gave. A pickle of an earlier release has values, and no seals."""
        source = dict(copied["source"])
        carried, seals = source.pop("env"), copied.get("seals", {})
        session = cls(source, frozenset([*carried, *seals]), copied["blocks"])
        session._seals = dict(seals)
        session._carried = _variables.Environment(carried)
        return session

    def copied(self, *, may_reach_file: bool) -> dict[str, Any]:
        """Return plain data for a copy. It has the values of variables only if it stays in memory."""
        self.refuse_if_closed()
        source = {key: value for key, value in self.source.items() if key not in ("env", "changed_env")}
        if may_reach_file:
            if unsealed := self.env_read - self._seals.keys():
                context = json.dumps(source["snapshot"], sort_keys=True)
                self._seals |= _variables.seals_of(self.whole_source()["env"], unsealed, context)
            known = frozenset[str]()
        else:
            known = self.env_read - {*self.whole_source()["changed_env"]}
        return {
            "source": source | {"env": {name: self.source["env"].get(name) for name in known}},
            "seals": {name: self._seals[name] for name in sorted(self.env_read - known)},
            "blocks": self.captured_blocks(),
        }

    def whole_source(self) -> dict[str, Any]:
        """Return the source with its variables, which a copy reads when it is first used."""
        if (carried := self._carried) is not None:
            env, changed = _variables.read_again(self._seals, carried)
            self.source = self.source | {"env": env, "changed_env": changed}
            self._carried = None
        return self.source

    def variables(self) -> _variables.Environment:
        """Return the variables that the config has read."""
        env = self.whole_source()["env"]
        return _variables.Environment({name: env[name] for name in self.env_read if name in env})

    def share_seals(self, parent: Session) -> None:
        """Take the seals of a config with the same environment. Those of changed variables cannot be made again."""
        self._seals = {name: seal for name, seal in parent._seals.items() if name in self.env_read}

    def call(self, method: str, /, **params: Any) -> Any:
        """Call a method of the engine for this config."""
        with engine.lock:
            self.refuse_if_closed()
            lease = self._lease
            if lease is None or lease.is_inherited():
                lease = self._load_again()
            return engine.call(lease, method, params)

    def own(self, lease: Lease) -> None:
        """Take over a config that the engine has loaded, and free it when this object is dropped."""
        self._lease = lease
        # The engine has its own exit handler, which runs after those that the program registers.
        weakref.finalize(self, engine.drop, lease).atexit = False  # type: ignore[misc]

    def close(self) -> None:
        self.is_closed = True
        self.generation += 1
        if self._lease is not None:
            engine.close(self._lease)

    def refuse_if_closed(self) -> None:
        if self.is_closed:
            raise EngineError(f"the config {self.source['file']} is closed")

    def binary(self) -> str:
        """Return the binary that loaded the config. An unpickled copy may be on another machine."""
        return find_binary() if self._lease is None else self._lease.child.binary

    def version(self) -> str:
        """Return the version of the engine that loaded the config."""
        assert self._lease is not None
        return self._lease.child.version

    @contextmanager
    def blocks_restored(self, state: str, paths: list[str] | None = None) -> Iterator[None]:
        """Restore all blocks, or those of the schedules at some paths, and undo that if the call or the body fails."""
        before = self.call("save")
        try:
            self.call("restore", state=state, paths=paths)
            self.generation += 1
            yield
        except BaseException:  # The engine carries out even a call that Ctrl-C interrupted.
            try:
                with suppress(EngineError):  # A dead engine has nothing to undo.
                    self.call("restore", state=before)
            finally:
                self.generation += 1
            raise

    def captured_blocks(self) -> str | None:
        """Return the blocks' state for a copy, or None if they are as they were loaded."""
        generation = self.generation
        is_ours = self._lease is not None and not self._lease.is_inherited()
        if is_ours and generation != self._blocks_generation:
            self._blocks = None
            self._blocks = self.call("save")
            self._blocks_generation = generation
        return self._blocks

    def _load_again(self) -> Lease:
        lease, _ = engine.load(self.binary(), self.whole_source())
        assert lease is not None, "the same source has given a config before"
        try:
            if self._blocks is None and self._blocks_generation != self.generation:
                raise EngineError("the engine had died before this process was forked, and its state is lost")
            if self._blocks is not None:
                engine.call(lease, "restore", {"state": self._blocks})
        except BaseException:
            engine.close(lease)
            raise
        self.own(lease)
        return lease


_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


def _before_fork() -> None:
    """Capture the state of all blocks, since a forked process cannot ask its parent's engine."""
    for session in list(_sessions):
        try:
            session.captured_blocks()
        except (EngineError, ValueError):
            continue  # The fork may have no use for this config. If it has, its first call raises an error.


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)
