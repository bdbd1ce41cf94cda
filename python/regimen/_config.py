"""Loading a config, and all that a loaded one does."""

from __future__ import annotations

import json
import os
import sys
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Self

from . import _overrides, _parts, _state, _values
from ._binary import find_binary
from ._engine import Lease, engine
from ._errors import ConfigError, ConfigWarning, Diagnostic, EngineError, diagnostics_of
from ._objects import Built, class_of


def load(
    path: str | os.PathLike[str],
    overrides: _overrides.Overrides = (),
    *,
    use: Iterable[str | os.PathLike[str]] = (),
    project: bool = False,
    trial: int | None = None,
) -> Config:
    """Read and check a config. Later changes to its files or to the environment do not reach it.

    `overrides` is strings such as "lr.peak=3e-4", or a mapping from key paths to values, which keep their
    types. Mistakes raise `ConfigError`, all at once. Lint's warnings are `ConfigWarning`s, on rank 0 only.
    With `project`, the nearest .regimen.toml applies, as it does for the commands.
    A sweep needs `trial`, the number of one of its trials, counted from 0.

    `use` is what the flag --use takes, such as "model=large" or "debug.toml". It applies before `overrides`.
    """
    source: dict[str, Any] = {
        "file": os.fsdecode(path),
        "use": _overrides.encode_uses(use),
        "overrides": _overrides.encode(overrides),
        "env": dict(os.environ),
        "snapshot": {"work_dir": os.getcwd()},
    }
    if project:
        from . import _registry

        # The project may declare a plugin's components, and then no unknown name would get the plugin loaded.
        _registry.load_plugins()
        source["project"] = True
    if trial is not None:
        source["trial"] = _trial_number(trial)
    return _open(find_binary(), source, warned=frozenset())


def _trial_number(trial: int) -> int:
    if isinstance(trial, bool) or not hasattr(trial, "__index__"):
        raise TypeError(f"trial must be an integer, not {trial!r}")
    if not 0 <= int(trial) < 2**63:
        raise ValueError(f"no sweep has a trial {trial}; trials count from 0")
    return int(trial)


def _open(binary: str, source: dict[str, Any], warned: frozenset[tuple[str, str]]) -> Config:
    """Load a new config, and give those of its warnings whose code and path are not in `warned`."""
    from . import _registry

    def attempt() -> tuple[Lease, Any]:
        source["declarations"] = _registry.declarations()
        return engine.load(binary, {**source, "lint": _is_rank_zero()})

    try:
        lease, reply = attempt()
    except ConfigError as error:
        lacks_a_name = any(d.code in ("unknown-registry", "unknown-name") for d in error.diagnostics)
        if not lacks_a_name:
            raise
        _registry.load_plugins()
        # Another thread may have loaded the plugins since the attempt, so only the declarations can tell.
        if _registry.declarations() == source["declarations"]:
            raise
        lease = None
    if lease is None:  # Outside the handler, so that a second error does not show the first.
        lease, reply = attempt()

    config = Config({**source, "snapshot": reply["snapshot"]}, frozenset(reply["env_read"]))
    config._hold(lease)
    for name in config._env_read:
        _require_utf8(name, source["env"].get(name, ""))
    found = diagnostics_of(reply["warnings"])
    config._warned = frozenset((d.code, d.path) for d in found)
    for diagnostic in found:
        if (diagnostic.code, diagnostic.path) not in warned:
            warnings.warn(str(diagnostic), ConfigWarning, stacklevel=3)
    return config


def _require_utf8(variable: str, value: str) -> None:
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError(f"the config uses the variable {variable}, whose value is not UTF-8") from None


def _is_rank_zero() -> bool:
    distributed = sys.modules.get("torch.distributed")
    if distributed is not None and distributed.is_available() and distributed.is_initialized():
        return bool(distributed.get_rank() == 0)
    # torchrun's RANK settles it. Other launchers each tell a part, and one may run inside another.
    names = ["LOCAL_RANK", "NODE_RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK"]
    if "RANK" in os.environ:
        names = ["RANK"]
    ranks = (os.environ.get(name, "").strip() for name in names)
    return not any(rank.isdecimal() and int(rank) > 0 for rank in ranks)


class Config:
    """A checked config, with all that has been built from it. `regimen.load` makes one."""

    __module__ = "regimen"

    def __init__(self, source: dict[str, Any], env_read: frozenset[str]) -> None:
        # The parameters of the method load that give this very config, in any process.
        self._source = source
        self._env_read = env_read
        self._warned: frozenset[tuple[str, str]] = frozenset()
        self._lease: Lease | None = None
        self._is_closed = False
        self._handles: dict[tuple[str, str], Built] = {}
        # The objects of Python blocks by key path, and by process id the lock that guards them.
        self._python_objects: dict[str, Any] = {}
        self._building_locks: dict[int, threading.RLock] = {}
        self._parts = _parts.Parts()
        # Whatever changes a block's state raises the generation, so that handles drop what they have cached.
        self._generation = 0
        # The blocks' state as it was in some generation, from which a forked or unpickled copy starts.
        self._blocks: str | None = None
        self._blocks_generation = 0
        _configs.add(self)

    @property
    def values(self) -> dict[str, Any]:
        """The resolved config, defaults included, as plain dicts and lists. Each use gives a fresh copy."""
        values: dict[str, Any] = _values.decode(self._call("values", path=""))
        return values

    def replace(self, overrides: _overrides.Overrides) -> Config:
        """Return a new config with more overrides, from the files and environment that this one saw.

        It shares no objects and no state with this one.
        """
        self._refuse_if_closed()
        all_overrides = self._source["overrides"] + _overrides.encode(overrides)
        return _open(self._binary(), {**self._source, "overrides": all_overrides}, self._warned)

    def build(self, path: str, /, **given: Any) -> Any:
        """Return the object at a key path or, for a plain table, a dict with its blocks built.

        Each block is built once, so a shared block is one object. Only a block that takes `given`
        arguments is built at each call.
        """
        from . import _build

        self._refuse_if_closed()
        return _build.build(self, path, given)

    def fingerprint(self, path: str = "", *, ignore: Iterable[str] = ()) -> str:
        """Return the hash of the config's meaning, or of the value at a key path, as the command does.

        `ignore` has the paths, from the root, of keys to leave out. One that the config lacks is an error.
        """
        return str(self._call("fingerprint", path=path, ignore=_overrides.encode_ignored(ignore)))

    def lint(self) -> list[Diagnostic]:
        """Return the config's warnings, as the command finds them."""
        return diagnostics_of(self._call("lint"))

    def state_dict(self) -> dict[str, Any]:
        """Return the state of the config's plateaus, schedulers and loaders. Call it between steps."""
        blocks = json.loads(self._call("save"))
        return _state.pack_kind("config", {"blocks": blocks, "parts": self._parts.save()})

    def _save_later(self, blocks: str) -> Callable[[], dict[str, Any]]:
        """Note the state of the parts. Return a function that joins it with what the engine's "save" gave."""
        parts = self._parts.save_later()
        return lambda: _state.pack_kind("config", {"blocks": json.loads(blocks), "parts": parts()})

    def load_state_dict(self, state: Mapping[str, Any], rebatch: bool = False) -> None:
        """Take on what `state_dict` returned: all of it or, on a `StateError`, none.

        The state of a scheduler or a loader that is not made yet waits for it. With `rebatch`,
        loaders accept a state that was saved under other sampler parameters.
        """
        saved = _state.unpack_kind("config", state, "blocks", "parts")
        parts = _parts.by_key(saved["parts"])
        # The blocks go first, since a scheduler's rates depend on the restored scores.
        with self._blocks_restored("restore", state=json.dumps(saved["blocks"])):
            commit_parts = self._parts.prepare(parts, rebatch)
        commit_parts()

    @contextmanager
    def _blocks_restored(self, method: str, /, **params: Any) -> Iterator[None]:
        """Restore blocks by a method of the engine, and undo that if the call or the body fails."""
        before = self._call("save")
        try:
            self._call(method, **params)
            self._generation += 1
            yield
        except BaseException:  # The engine carries out even a call that Ctrl-C interrupted.
            try:
                with suppress(EngineError):  # A dead engine has nothing to undo.
                    self._call("restore", state=before)
            finally:
                self._generation += 1
            raise

    def close(self) -> None:
        """Free what the engine holds for this config. A second call does nothing."""
        self._is_closed = True
        self._generation += 1
        if self._lease is not None:
            engine.close(self._lease)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<regimen.Config of {self._source['file']!r}{', closed' if self._is_closed else ''}>"

    def __reduce__(self) -> tuple[Any, ...]:
        self._refuse_if_closed()
        self._capture_blocks()
        # Pickles end up in checkpoints, so they get only the variables that the config uses.
        env = {name: value for name, value in self._source["env"].items() if name in self._env_read}
        copied = {
            "source": {**self._source, "env": env},
            "blocks": self._blocks,
            "waiting": self._parts.waiting,
            "rebatch": self._parts.rebatch,
        }
        return _unpickle, (copied,)

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise EngineError(f"the config {self._source['file']} is closed")

    def _binary(self) -> str:
        """Return the binary that loaded the config. An unpickled copy may be on another machine."""
        return find_binary() if self._lease is None else self._lease.child.binary

    def _hold(self, lease: Lease) -> None:
        self._lease = lease
        # The engine has its own exit handler, which runs after those that the program registers.
        weakref.finalize(self, engine.drop, lease).atexit = False  # type: ignore[misc]

    def _call(self, method: str, /, **params: Any) -> Any:
        """Call a method of the engine for this config."""
        with engine.lock:
            self._refuse_if_closed()
            lease = self._lease
            if lease is None or lease.is_inherited():
                lease = self._load_again()
            return engine.call(lease, method, params)

    def _load_again(self) -> Lease:
        """Load a forked or unpickled copy into this process's own engine."""
        lease, _ = engine.load(self._binary(), self._source)
        try:
            if self._blocks is None and self._blocks_generation != self._generation:
                raise EngineError("the engine had died before this process was forked, and its state is lost")
            if self._blocks is not None:
                engine.call(lease, "restore", {"state": self._blocks})
        except BaseException:
            engine.close(lease)
            raise
        self._hold(lease)
        return lease

    def _capture_blocks(self) -> None:
        """Bring the copy of the blocks' state up to date."""
        generation = self._generation
        is_ours = self._lease is not None and not self._lease.is_inherited()
        if is_ours and generation != self._blocks_generation:
            self._blocks = None
            self._blocks = self._call("save")
            self._blocks_generation = generation

    def _built(self, path: str, registry: str) -> Built:
        """Build the block at a key path, or the number that stands for one, and return its one handle."""
        if (registry, path) not in self._handles:
            self._handles[registry, path] = self._handle(self._call("build", path=path), registry)
        return self._handles[registry, path]

    def _handle(self, defining_path: str, registry: str) -> Built:
        key = (registry, defining_path)
        if key not in self._handles:
            self._handles.setdefault(key, class_of(registry)(self, defining_path))
        return self._handles[key]

    def _attach(self, kind: str, name: str, part: _parts.Part) -> None:
        """Add a scheduler or a loader to the config's state, and give it the state that waits for it."""
        self._parts.attach((kind, name), part)


def _unpickle(copied: dict[str, Any]) -> Config:
    """Return a copy that starts no engine until it is used. Stored pickles name this function."""
    config = Config(copied["source"], frozenset(copied["source"]["env"]))
    config._blocks = copied["blocks"]
    config._parts.waiting = dict(copied["waiting"])
    config._parts.rebatch = copied["rebatch"]
    return config


_configs: weakref.WeakSet[Config] = weakref.WeakSet()


def _before_fork() -> None:
    """Capture the state of all blocks, since a forked process cannot ask its parent's engine."""
    for config in list(_configs):
        try:
            config._capture_blocks()
        except (EngineError, ValueError):
            continue  # The fork may have no use for this config. If it has, its first call raises an error.


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork)
