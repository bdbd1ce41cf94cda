"""The parts of a config's state that live in Python: its schedulers and loaders."""

from __future__ import annotations

import gc
import warnings
import weakref
from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

from ._errors import StateError


class Part(Protocol):
    """A scheduler or a loader, whose state is a part of its config's."""

    _advances: int
    """Rises whenever the program moves the part on. Restoring the config leaves it as it is."""

    def _save(self) -> Any:
        """Return the state, as JSON can hold it."""

    def _prepare(self, saved: Any, *, rebatch: bool) -> Callable[[], None]:
        """Check a state and change nothing. Return the function that takes the state on, which must not fail."""


# A part's kind and name.
Key: TypeAlias = tuple[str, str]

# The frames below the program's: `_warn_of_restart`, `attach`, two methods named `_attach`, and the constructor.
_LEVEL_OF_PROGRAM = 6


def by_key(saved: Any) -> dict[Key, Any]:
    """Return the states that `Parts.save` has listed by kind and then by name."""
    try:
        return {(kind, name): each for kind, named in saved.items() for name, each in named.items()}
    except AttributeError:
        raise StateError("the state is damaged: its parts are not listed by kind and name") from None


class _Watched:
    """Tells whether a part has advanced since this moment, without keeping the part alive."""

    def __init__(self, part: Part) -> None:
        self.part = weakref.ref(part)
        self._advances = part._advances

    def has_advanced(self) -> bool:
        part = self.part()
        return part is not None and part._advances != self._advances


class Parts:
    """The parts that were made from one config, and the state that waits for those not yet made.

    Each name has one state, which is that of its newest part. An older part may lie idle, as a loader does
    that was made again, or keep in step with the newest, as the schedulers of two optimizers do.
    """

    def __init__(self) -> None:
        self._newest: dict[Key, Part] = {}
        self._older: dict[Key, list[_Watched]] = {}
        # The restored state that the newest part took, which a replacement gets until that part advances.
        self._taken: dict[Key, tuple[Any, _Watched]] = {}
        self.waiting: dict[Key, Any] = {}
        self.rebatch = False

    def attach(self, key: Key, part: Part) -> None:
        """Make a part the newest of its name, with the restored state. If it refuses that, nothing changes."""
        previous = self._newest.get(key)
        if part is previous or any(part is each for each in self._older_parts(key)):
            return
        if key in self.waiting:
            self._hand(key, part, self.waiting[key])
            del self.waiting[key]
        elif key in self._taken and not self._taken[key][1].has_advanced():
            self._hand(key, part, self._taken[key][0])
        else:
            self._warn_of_restart(key)
            self._taken.pop(key, None)
        if previous is not None:
            living = [each for each in self._older.get(key, []) if each.part() is not None]
            self._older[key] = [*living, _Watched(previous)]
        self._newest[key] = part

    def _hand(self, key: Key, part: Part, saved: Any) -> None:
        _prepare(key, part, saved, self.rebatch)()
        self._taken[key] = (saved, _Watched(part))

    def _warn_of_restart(self, key: Key) -> None:
        kind, name = key
        unused = [repr(other) for other_kind, other in self.waiting if other_kind == kind]
        if key in self._taken:
            reason = (
                f"an earlier {kind} of that name took the restored state and has moved on; "
                "load that one's state_dict() into this one to go on, or give this one its own name="
            )
        elif unused:
            reason = (
                f"the restored state has nothing for it; the state of {', '.join(unused)} is still unused"
            )
        else:
            return
        message = f"the {kind} {name!r} starts from the beginning, since {reason}"
        warnings.warn(message, stacklevel=_LEVEL_OF_PROGRAM)

    def _older_parts(self, key: Key) -> list[Part]:
        return [part for each in self._older.get(key, []) if (part := each.part()) is not None]

    def _has_rival(self, key: Key, state: Any) -> bool:
        """Tell whether an older part has advanced to another state than the newest one's."""
        advanced = (each.part() for each in self._older.get(key, []) if each.has_advanced())
        return any(part is not None and part._save() != state for part in advanced)

    def save(self) -> dict[str, dict[str, Any]]:
        """Return the state of every name, and the state that still waits, by kind and then by name."""
        states = dict(self.waiting)
        for key, part in self._newest.items():
            states[key] = part._save()
            if self._has_rival(key, states[key]):
                gc.collect()  # A part that the program has dropped is no rival, and all ranks must agree.
                if self._has_rival(key, states[key]):
                    raise StateError(
                        f"cannot save: two {key[0]}s named {key[1]!r} are in use at different positions, "
                        "and a name has one state; give each its own name="
                    )
        return _by_kind(states)

    def save_later(self) -> Callable[[], dict[str, dict[str, Any]]]:
        """Return a function that gives what `save` would give at this moment, and ask the engine only then."""
        if any(each.has_advanced() for older in self._older.values() for each in older):
            saved = self.save()  # Only the states themselves tell whether two parts of one name agree.
            return lambda: saved
        waiting = dict(self.waiting)
        noted = {key: _note(part) for key, part in self._newest.items()}
        return lambda: _by_kind(waiting | {key: state() for key, state in noted.items()})

    def prepare(self, saved: dict[Key, Any], rebatch: bool) -> Callable[[], None]:
        """Check the state of every part and change nothing. Return the function that takes it all on."""
        commits = []
        for key, newest in self._newest.items():
            if key not in saved:
                raise _lacking(key, saved)
            for part in self._older_parts(key):
                try:
                    commits.append(part._prepare(saved[key], rebatch=rebatch))
                except StateError:
                    continue  # It was replaced by one of other data. If it advances, saving is an error.
            # The newest goes last, so that it has the last word on an optimizer that it shares.
            commits.append(_prepare(key, newest, saved[key], rebatch))

        def commit() -> None:
            for each in commits:
                each()
            self.waiting = {key: state for key, state in saved.items() if key not in self._newest}
            self.rebatch = rebatch
            self._taken = {key: (saved[key], _Watched(part)) for key, part in self._newest.items()}
            self._older = {key: [_Watched(part) for part in self._older_parts(key)] for key in self._older}

        return commit


def _by_kind(states: dict[Key, Any]) -> dict[str, dict[str, Any]]:
    saved: dict[str, dict[str, Any]] = {}
    for (kind, name), state in states.items():
        saved.setdefault(kind, {})[name] = state
    return saved


def _note(part: Part) -> Callable[[], Any]:
    """Return a function that gives a part's present state. A part that needs the engine has `_save_later`."""
    if hasattr(part, "_save_later"):
        later: Callable[[], Any] = part._save_later()
        return later
    state = part._save()
    return lambda: state


def _prepare(key: Key, part: Part, saved: Any, rebatch: bool) -> Callable[[], None]:
    try:
        return part._prepare(saved, rebatch=rebatch)
    except StateError as error:
        raise StateError(f"cannot restore the {key[0]} {key[1]!r}: {error}") from None


def _lacking(key: Key, saved: dict[Key, Any]) -> StateError:
    kind, name = key
    has = ", ".join(f"the {kind} {name!r}" for kind, name in saved) or "no loader or scheduler"
    return StateError(
        f"cannot restore: the state has nothing for the {kind} {name!r}; it has {has}. "
        f"To start a new {kind} afresh, make it after restoring"
    )
