"""Saved state: its envelope, and the parts of a config's state that live in Python."""

from __future__ import annotations

import gc
import json
import weakref
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeAlias

from ._errors import StateError

FORMAT = 1


def pack(saved: Any) -> dict[str, Any]:
    """Return a state dict. Its keys never vary, since torch.distributed.checkpoint loads only known ones."""
    return {"format": FORMAT, "state": json.dumps(saved, sort_keys=True, separators=(",", ":"))}


def unpack(state: object) -> Any:
    """Return what `pack` was given."""
    if not isinstance(state, Mapping):
        raise StateError(f"this is no state of regimen: it is a {type(state).__name__}, and not a dict")
    version = state.get("format")
    # A newer format may have any shape, so its number is judged first.
    if type(version) is int and version > FORMAT:
        raise StateError(f"the state has format {version}, which is newer than this release's {FORMAT}")
    if set(state) != {"format", "state"}:
        keys = sorted(map(str, state))[:8]
        raise StateError(f"this is no state of regimen: it has the keys {keys}, not ['format', 'state']")
    if type(version) is not int or version != FORMAT:
        raise StateError(f"the state has format {version!r}, which never existed")
    try:
        return json.loads(state["state"])
    except (TypeError, ValueError, RecursionError) as error:
        raise StateError(f"the state is damaged: {error}") from None


class Part(Protocol):
    """A scheduler or a loader, whose state is a part of its config's."""

    def _save(self) -> Any:
        """Return the state, as JSON can hold it."""

    def _prepare(self, saved: Any, *, rebatch: bool) -> Callable[[], None]:
        """Check a state and change nothing. Return the function that takes the state on."""


# A part's kind and name.
Key: TypeAlias = tuple[str, str]

# By kind and then by name, the state of each part that goes by that name, in the order they were made.
SavedParts: TypeAlias = dict[str, dict[str, list[Any]]]


def read_config_state(state: object) -> tuple[str, dict[Key, list[Any]]]:
    """Return the state of the engine's blocks, and that of the parts, from a config's state dict."""
    saved = unpack(state)
    if not isinstance(saved, dict) or set(saved) != {"blocks", "parts"}:
        raise StateError("this is not the state of a config; give a loader or a scheduler its own state")
    try:
        parts = {(kind, name): each for kind, named in saved["parts"].items() for name, each in named.items()}
    except AttributeError:
        raise StateError("the state is damaged: its parts are not listed by kind and name") from None
    if not all(isinstance(states, list) for states in parts.values()):
        raise StateError("the state is damaged: a part has no list of states")
    return json.dumps(saved["blocks"]), parts


class Parts:
    """The parts that were made from one config, and the state that waits for those not yet made.

    Several parts may share a name, as the schedulers of two optimizers do if they follow one schedule.
    Their states go by the order in which they were made. The newest is kept alive. An older one counts only
    while the program holds it, so that making a loader again replaces the first.
    """

    def __init__(self) -> None:
        self._attached: dict[Key, list[weakref.ref[Part]]] = {}
        self._newest: dict[Key, Part] = {}
        self.waiting: dict[Key, list[Any]] = {}
        self.rebatch = False

    def attach(self, key: Key, part: Part) -> None:
        """Add a part, and give it the state that waits for it. If it refuses, the state goes on waiting."""
        if any(known() is part for known in self._attached.get(key, [])):
            return
        if states := self.waiting.get(key):
            self._prepare(key, part, states[0], self.rebatch)()
            del states[0]
        elif others := [name for (kind, name), left in self.waiting.items() if kind == key[0] and left]:
            import warnings

            warnings.warn(
                f"the {key[0]} {key[1]!r} starts from the beginning, since the restored state has nothing "
                f"for it; the state of {', '.join(map(repr, others))} is still unused",
                stacklevel=4,
            )
        self._attached.setdefault(key, []).append(weakref.ref(part))
        self._newest[key] = part

    def _living(self, *, collect: bool = True) -> dict[Key, list[Part]]:
        if collect and any(len(known) > 1 for known in self._attached.values()):
            gc.collect()  # All ranks must agree on which parts are gone.
        for known in self._attached.values():
            known[:] = [each for each in known if each() is not None]
        return {
            key: [part for each in known if (part := each()) is not None]
            for key, known in self._attached.items()
        }

    def save(self, *, collect: bool) -> SavedParts:
        """Return the state of every part, with the state that still waits.

        A caller that saves at every step, and has dropped no part since, need not `collect` garbage.
        """
        living = self._living(collect=collect)
        saved: SavedParts = {}
        for key in sorted({*living, *self.waiting}):
            if states := [part._save() for part in living.get(key, [])] + self.waiting.get(key, []):
                saved.setdefault(key[0], {})[key[1]] = states
        return saved

    def prepare(self, saved: dict[Key, list[Any]], rebatch: bool) -> Callable[[], None]:
        """Check the state of every part and change nothing. Return the function that takes it all on."""
        waiting = {key: list(states) for key, states in saved.items()}
        commits = []
        for key, parts in self._living().items():
            for part in parts:
                if not waiting.get(key):
                    raise _lacking(key, saved)
                commits.append(self._prepare(key, part, waiting[key].pop(0), rebatch))

        def commit() -> None:
            self.waiting = waiting
            self.rebatch = rebatch
            for each in commits:
                each()

        return commit

    @staticmethod
    def _prepare(key: Key, part: Part, saved: Any, rebatch: bool) -> Callable[[], None]:
        try:
            return part._prepare(saved, rebatch=rebatch)
        except StateError as error:
            raise StateError(f"cannot restore the {key[0]} {key[1]!r}: {error}") from None


def _lacking(key: Key, saved: dict[Key, list[Any]]) -> StateError:
    kind, name = key
    if saved.get(key):
        lack = f"the state has {len(saved[key])} for the {kind} {name!r}, but the program has made more"
    else:
        has = ", ".join(f"the {kind} {name!r}" for kind, name in saved) or "no loader or scheduler"
        lack = f"the state has nothing for the {kind} {name!r}; it has {has}"
    return StateError(f"cannot restore: {lack}. To start a new {kind} afresh, make it after restoring")
