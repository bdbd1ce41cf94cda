"""Loading a config, and all that a loaded one does."""

from __future__ import annotations

import functools
import json
import os
import re
import warnings
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from . import _blocks, _overrides, _parts, _state, _values, _variables
from ._binary import find_binary
from ._engine import Lease, engine
from ._errors import (
    ConfigError,
    ConfigWarning,
    Diagnostic,
    JobError,
    StateError,
    diagnostics_of,
    exception_of,
)
from ._job.ranks import is_rank_zero
from ._objects import Built
from ._session import Session

if TYPE_CHECKING:
    from pathlib import Path

    from ._view import View

_Record = TypeVar("_Record")


def load(
    path: str | os.PathLike[str],
    overrides: _overrides.Overrides = (),
    *,
    use: Iterable[str | os.PathLike[str]] = (),
    project: bool = False,
    trial: int | None = None,
    sizes: Mapping[str, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
) -> Config:
    """Read and check a config. Later changes to its files or to the environment do not reach it.

    `overrides` is strings such as "lr.peak=3e-4", or a mapping from key paths to values, which keep their
    types. Mistakes raise `ConfigError`, all at once. Lint's warnings are `ConfigWarning`s, on rank 0 only.
    With `project`, the nearest .regimen.toml applies, as it does for the commands.
    A sweep needs `trial`, the number of one of its trials, counted from 0.

    `use` is what the flag --use takes, such as "model=large" or "debug.toml". It applies before `overrides`.
    `sizes` has the sizes of the samples, or only their number, for each block of given.v1 by its key path.
    `output` is the job's folder, which is the value of ${job:output}.
    """
    source = source_of(path, overrides, use, project, trial, output)
    return open_source(find_binary(), _with_sizes(source, sizes), parent=None)


def loads(
    text: str,
    overrides: _overrides.Overrides = (),
    *,
    use: Iterable[str | os.PathLike[str]] = (),
    project: bool = False,
    trial: int | None = None,
    sizes: Mapping[str, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
) -> Config:
    """Do what `load` does for the text of a config. The paths in it start at the working directory."""
    source = source_of("<text>", overrides, use, project, trial, output) | {
        "text": _overrides.checked_text(text, "a config")
    }
    return open_source(find_binary(), _with_sizes(source, sizes), parent=None)


def from_dict(
    mapping: Mapping[str, Any],
    overrides: _overrides.Overrides = (),
    *,
    use: Iterable[str | os.PathLike[str]] = (),
    project: bool = False,
    trial: int | None = None,
    sizes: Mapping[str, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
) -> Config:
    """Do what `loads` does for the config that a mapping spells. Its strings may have references."""
    source = source_of("<dict>", overrides, use, project, trial, output) | {
        "text": _overrides.document(mapping)
    }
    return open_source(find_binary(), _with_sizes(source, sizes), parent=None)


def source_of(
    path: str | os.PathLike[str],
    overrides: _overrides.Overrides,
    use: Iterable[str | os.PathLike[str]],
    project: bool,
    trial: int | None,
    output: str | os.PathLike[str] | None,
) -> dict[str, Any]:
    """Return the parameters of the engine's method "load"."""
    source: dict[str, Any] = {
        "file": os.fsdecode(path),
        "use": _overrides.encode_uses(use),
        "overrides": _overrides.encode(overrides),
        "env": _variables.Environment(os.environ),
        "changed_env": [],
        "snapshot": {"work_dir": os.getcwd()},
    }
    if project:
        from . import _registry

        # The project may declare a plugin's components, and then no unknown name would get the plugin loaded.
        _registry.load_plugins()
        source["project"] = True
    if trial is not None:
        source["trial"] = _trial_number(trial)
    if output is not None:
        source["output"] = _overrides.checked_text(os.path.abspath(output), "output")
    return source


def _with_sizes(source: dict[str, Any], sizes: Mapping[str, Any] | None) -> dict[str, Any]:
    if sizes is None:
        return source
    from . import _sizes

    return {**source, "sizes": source.get("sizes", {}) | _sizes.encode_given(sizes)}


def _trial_number(trial: int) -> int:
    if isinstance(trial, bool) or not hasattr(trial, "__index__"):
        raise TypeError(f"trial must be an integer, not {trial!r}")
    if not 0 <= int(trial) < 2**63:
        raise ValueError(f"no sweep has a trial {trial}; trials count from 0")
    return int(trial)


class SweepError(ValueError):
    """A sweep that was loaded as one config."""


def ask_engine(binary: str, source: dict[str, Any]) -> tuple[Lease | None, Any]:
    """Call the engine's method "load", with the declarations that the config needs. Those are added to the source."""
    from . import _registry

    def attempt() -> tuple[Lease | None, Any]:
        offered, mere_names = _registry.with_modules(), ""
        while True:
            source["declarations"] = _registry.declarations()
            more = {
                "declarations": source["declarations"] + mere_names,
                "offered": offered,
                "lint": is_rank_zero(),
            }
            lease, reply = engine.load(binary, source | more)
            if not reply["lacked"]:
                return lease, reply
            if not _registry.take_from_modules(reply["lacked"]):
                # The config is about to be refused, and the hint needs the names.
                offered, mere_names = [], _registry.names_in_modules()

    if source.get("help"):
        _registry.load_plugins()
    modules = _registry.with_modules()
    try:
        return engine.kept_running(attempt) if modules else attempt()
    except ConfigError as error:
        lacks_a_name = any(d.code in ("unknown-registry", "unknown-name") for d in error.diagnostics)
        if not lacks_a_name:
            raise
        _registry.load_plugins()
        # Another thread may have loaded the plugins since the attempt, so only the declarations can tell.
        if (_registry.declarations(), _registry.with_modules()) == (source["declarations"], modules):
            raise
    return attempt()  # Outside the handler, so that a second error does not show the first.


def open_source(binary: str, source: dict[str, Any], parent: Config | None) -> Config:
    """Load a new config, and give those of its warnings whose code and path its parent did not have."""
    lease, reply = ask_engine(binary, source)
    if lease is None:
        raise SweepError(
            f"{source['file']} is a sweep; choose one of its trials with trial=N, from 0 to {reply['trials'] - 1}"
        )
    source |= {"snapshot": reply["snapshot"], "overrides": reply.get("overrides", source["overrides"])}
    session = Session(source, frozenset(reply["env_read"]))
    session.own(lease)
    config = Config(_Core(session))
    config._core.choices = reply["choices"]
    for name in session.env_read - {*source["changed_env"]}:
        # Python reads the bytes that are no UTF-8 as surrogates.
        if any("\ud800" <= each <= "\udfff" for each in source["env"].get(name, "")):
            raise ValueError(f"the config uses the variable {name}, whose value is not UTF-8")
    if parent is not None:
        session.share_seals(parent._session)
    warned = frozenset() if parent is None else parent._warned
    found = diagnostics_of(reply["warnings"])
    config._core.warned = frozenset((d.code, d.path) for d in found)
    for diagnostic in found:
        if (diagnostic.code, diagnostic.path) not in warned:
            warnings.warn(str(diagnostic), ConfigWarning, stacklevel=3)
    return config


class _Core:
    """What a config shares with the objects that were built from it.

    The config holds those objects, they hold the core, and the core holds none of them for good. So there is no
    cycle, and the engine's memory is freed as soon as the program has dropped the config and its objects.
    """

    def __init__(self, session: Session) -> None:
        from ._build import Objects  # It is slow to import, and so waits for the first config.

        self.session = session
        self.warned: frozenset[tuple[str, str]] = frozenset()
        # The chosen parts of each group.
        self.choices: dict[str, list[str]] = {}
        self.parts = _parts.Parts()
        self.job: Any = None
        self.objects = Objects()
        self.latest_config: Callable[[], Config | None] = lambda: None

    def config(self) -> Config:
        """Return the config or, if the program has kept only its objects, another in its place."""
        if (config := self.latest_config()) is not None:
            return config
        with engine.lock:
            return self.latest_config() or Config(self)


class Config:
    """A checked config, with all that has been built from it. `regimen.load` makes one."""

    __module__ = "regimen"

    def __init__(self, core: _Core) -> None:
        self._core = core
        self._session = core.session
        self._parts = core.parts
        self._kept = core.parts.keep()
        self._built: dict[object, Any] = {}
        core.latest_config = weakref.ref(self)
        if core.session.env_read:
            from multiprocessing.reduction import ForkingPickler

            # What multiprocessing pickles goes through a pipe, to a worker whose environment may differ.
            ForkingPickler.register(
                Config, lambda config: (_unpickle, (config._copied(may_reach_file=False),))
            )

    @property
    def _warned(self) -> frozenset[tuple[str, str]]:
        return self._core.warned

    @property
    def values(self) -> dict[str, Any]:
        """The resolved config, defaults included, as plain dicts and lists. Each use gives a fresh copy.

        A value that waits for the sizes of a block of given.v1, or for the job's folder, is its reference.
        """
        return dict(_values.decode(self._session.call("values", path="")))

    @property
    def masked_values(self) -> dict[str, Any]:
        """The same as `values`, with its reference in place of each value that depends on a variable. Log this one."""
        return dict(_values.decode(self._session.call("values", path="", masked=True)))

    def __getitem__(self, path: str) -> Any:
        """Return the plain value at a key path, such as "model.width"."""
        try:
            reply = self._session.call("values", path=_overrides.checked_text(path, "a key path"))
        except ConfigError as error:
            if (first := error.diagnostics[0]).code not in ("dangling-reference", "bad-reference"):
                raise
            raise KeyError("; ".join(filter(None, (first.message, first.hint)))) from None
        for unknown in reply["unknown"]:
            raise exception_of(unknown["why"])
        return _values.decode(reply)

    def __contains__(self, path: object) -> bool:
        try:
            self._session.call("values", path=_overrides.checked_text(path, "a key path"), masked=True)
        except ConfigError:
            return False
        return True

    __iter__ = None  # Python would otherwise ask for the keys 0, 1 and so on.

    @property
    def view(self) -> View:
        """The values through attributes, as in `config.view.model.width`. Each table is a read-only mapping."""
        from ._view import View

        return View(self, ())

    @functools.cached_property
    def _viewed(self) -> Any:
        """The values, with its error in place of each that is not known."""
        return _values.decode(self._session.call("values", path=""), marks_unknown=True)

    def read(self, kind: type[_Record], path: str = "") -> _Record:
        """Return the value at a key path as an instance of a dataclass or a pydantic model, with its blocks built.

        A table that does not fit the class raises `ConfigError`, with all its mistakes.
        """
        return cast(_Record, self._core.objects.read(self, path, kind))

    @property
    def output(self) -> Path:
        """The job's folder, which is the value of ${job:output}."""
        from pathlib import Path

        if "output" not in self._session.source:
            raise JobError("the config has no job's folder; pass output= to regimen.load")
        return Path(self._session.source["output"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the config as one file, with its overrides applied, its defaults filled in and its references kept."""
        from pathlib import Path

        text, file = self._record().encode(), Path(path)
        is_record = re.fullmatch(r"config(-\d+)?\.toml", file.name) and file.with_name("launch.json").exists()
        if is_record and not (file.exists() and file.read_bytes() == text):
            raise JobError(
                f"{file} would pass for the record from which the job resumes; choose another name"
            )
        file.write_bytes(text)

    def _record(self) -> str:
        return str(self._session.call("toml", record=True))

    def _toml(self) -> str:
        return str(self._session.call("toml"))

    def _repr_markdown_(self) -> str:
        text = self._toml()
        fence = "`" * max(3, text.count("`") + 1)
        return f"{fence}toml\n{text}{fence}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._toml())

    def replace(
        self, overrides: _overrides.Overrides = (), *, sizes: Mapping[str, Any] | None = None
    ) -> Config:
        """Return a new config with more overrides or sizes, from the files and environment that this one saw.

        It shares no objects and no state with this one.
        """
        session = self._session
        session.refuse_if_closed()
        source = session.whole_source() | {
            "overrides": session.source["overrides"] + _overrides.encode(overrides)
        }
        return open_source(session.binary(), _with_sizes(source, sizes), parent=self)

    def build(self, path: str, /, **given: Any) -> Any:
        """Return the object at a key path or, for a plain table, a dict with its blocks built.

        Each block is built once, so a shared block is one object. Only a block that takes `given`
        arguments is built at each call.
        """
        return self._core.objects.build(self, path, given)

    def fingerprint(self, path: str = "", *, ignore: Iterable[str] = ()) -> str:
        """Return the hash of the config's meaning, or of the value at a key path, as the command does.

        `ignore` has the paths, from the root, of keys to leave out. One that the config lacks is an error.
        """
        return str(self._session.call("fingerprint", path=path, ignore=_overrides.encode_ignored(ignore)))

    def lint(self) -> list[Diagnostic]:
        """Return the config's warnings, as the command finds them."""
        return diagnostics_of(self._session.call("lint"))

    def state_dict(self) -> dict[str, Any]:
        """Return the state of the config's plateaus, schedulers and loaders. Call it between steps."""
        return _state.pack_config(self._session.call("save"), self._parts.save())

    def load_state_dict(
        self,
        state: Mapping[str, Any],
        rebatch: bool = False,
        *,
        reschedule: bool = False,
        fresh: Iterable[str] = (),
    ) -> None:
        """Take on what `state_dict` returned: all of it or, on a `StateError`, none.

        The state of a scheduler or a loader that is not made yet waits for it. With `rebatch`, loaders accept a state
        that was saved under other sampler parameters. With `reschedule`, schedulers accept one whose last step had
        other rates or counts. `fresh` names the loaders and schedulers that start anew if their state does not fit.
        """
        self._restore(state, _parts.Leeway.of(rebatch, reschedule, fresh))

    def _restore(self, state: Mapping[str, Any], leeway: _parts.Leeway) -> None:
        saved = _state.unpack_kind("config", state, "blocks", "parts")
        parts = _parts.by_key(saved["parts"])
        session = self._session
        # The blocks go first, since a scheduler's rates depend on the restored scores.
        with ExitStack() as undo:
            try:
                undo.enter_context(session.blocks_restored(json.dumps(saved["blocks"])))
            except StateError:
                if not leeway.fresh:
                    raise
                is_renamed = not leeway.fresh <= {name for _, name in parts}
                blocks = _blocks.fitted(session, saved["blocks"], leeway.fresh, drops_any=is_renamed)
                undo.enter_context(session.blocks_restored(blocks))
            commit_parts = self._parts.prepare(parts, leeway)
        commit_parts()

    def close(self) -> None:
        """Free what the engine holds for this config. A second call does nothing."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        session = self._session
        return f"<regimen.Config of {session.source['file']!r}{', closed' if session.is_closed else ''}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._copied(may_reach_file=True),)

    def __copy__(self) -> Config:
        return _unpickle(self._copied(may_reach_file=False))

    def __deepcopy__(self, memo: object) -> Config:
        return self.__copy__()

    def _copied(self, *, may_reach_file: bool) -> dict[str, Any]:
        leeway = self._parts.leeway
        return self._session.copied(may_reach_file=may_reach_file) | {
            "waiting": self._parts.waiting,
            "rebatch": leeway.rebatch,
            "reschedule": leeway.reschedule,
            "fresh": sorted(leeway.fresh),
        }

    def _handle(self, defining_path: str, registry: str) -> Built:
        return self._core.objects.handle(self, defining_path, registry)


def _unpickle(copied: dict[str, Any]) -> Config:
    """Return a copy that reads no variable and starts no engine until it is used. Stored pickles name this function."""
    config = Config(_Core(Session.of_copy(copied)))
    config._parts.waiting = dict(copied["waiting"])
    config._parts.leeway = _parts.Leeway.of(
        copied["rebatch"], copied.get("reschedule", False), copied.get("fresh", ())
    )
    return config
