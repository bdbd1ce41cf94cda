"""The parts of a config's state that live in Python: its schedulers and loaders."""

from __future__ import annotations

import gc
import weakref
from collections.abc import Callable, Iterable, MutableMapping
from typing import Any, NamedTuple, Protocol, TypeAlias

from ._errors import StateError


class Leeway(NamedTuple):
    """Which differences between a saved state and the config the user has accepted."""

    rebatch: bool = False
    reschedule: bool = False
    fresh: frozenset[str] = frozenset()
    allows_new_loaders: bool = False
    """Set by a framework, whose loaders for validation exist before it tells what they are for."""

    @classmethod
    def of(cls, rebatch: bool, reschedule: bool, fresh: Iterable[str]) -> Leeway:
        if isinstance(fresh, str):
            raise TypeError(f"fresh must be a list of names; write [{fresh!r}]")
        names = frozenset(fresh)
        if not all(isinstance(name, str) for name in names):
            raise TypeError('fresh must be a list of names, such as ["sampler"]')
        return cls(rebatch, reschedule, names)


class Part(Protocol):
    """A scheduler or a loader, whose state is a part of its config's."""

    _advances: int
    """Rises whenever the program moves the part on. Restoring the config leaves it as it is."""

    def _save(self) -> Any:
        """Return the state, as JSON can hold it."""
        return self._save_later()()

    def _save_later(self) -> Callable[[], Any]:
        """Note the state without a call to the engine. Return a function that gives it."""

    def _prepare(self, saved: Any, leeway: Leeway) -> Callable[[], None]:
        """Check a state and change nothing. Return the function that takes the state on, which must not fail."""

    def _start_afresh(self, saved: Any) -> None:
        """Start anew, since the saved state does not fit, or is None."""


# A part's kind and name.
Key: TypeAlias = tuple[str, str]


class Kept(dict[Key, Part]):
    """Keeps the newest parts alive. Only the config holds it, since the parts hold all else of the config."""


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
        self._newest: MutableMapping[Key, Part] = weakref.WeakValueDictionary()
        self._kept: Callable[[], Kept | None] = lambda: None
        self._older: dict[Key, list[_Watched]] = {}
        # The restored state that the newest part took, which a replacement gets until that part advances.
        self._taken: dict[Key, tuple[Any, _Watched]] = {}
        self.waiting: dict[Key, Any] = {}
        self.leeway = Leeway()
        # The parts that got nothing from a restored state, with their keys.
        self._stateless: weakref.WeakKeyDictionary[Part, Key] = weakref.WeakKeyDictionary()
        # The parts that were made after an earlier one of their name had moved on from the restored state.
        self._restarted: weakref.WeakKeyDictionary[Part, Key] = weakref.WeakKeyDictionary()
        self.takes_loaders = True

    def keep(self) -> Kept:
        """Return what keeps the newest parts alive, and so their state known, for as long as it is held."""
        kept = Kept(self._newest)
        self._kept = weakref.ref(kept)
        return kept

    def _update_kept(self, key: Key) -> None:
        if (kept := self._kept()) is None:
            return
        if key in self._newest:
            kept[key] = self._newest[key]
        else:
            kept.pop(key, None)

    def attach(self, key: Key, part: Part, *, is_copy: bool = False) -> None:
        """Make a part the newest of its name, with the restored state. If it refuses that, nothing changes."""
        previous = self._newest.get(key)
        is_known = part is previous or any(part is each for each in self._older_parts(key))
        if is_known or key[0] == "loader" and not self.takes_loaders:
            return
        if key in self.waiting:
            self._hand(key, part, self.waiting[key])
            del self.waiting[key]
        elif key in self._taken and not self._taken[key][1].has_advanced():
            self._hand(key, part, self._taken[key][0])
        elif self._taken.pop(key, None) is not None:
            self._restarted[part] = key
        elif is_copy:
            pass  # It stands where its original did.
        elif key[1] in self.leeway.fresh:
            part._start_afresh(None)
        else:
            self._stateless[part] = key
        if previous is not None:
            living = [each for each in self._older.get(key, []) if each.part() is not None]
            self._older[key] = [*living, _Watched(previous)]
        self._newest[key] = part
        self._update_kept(key)

    def detach(self, key: Key, part: Part) -> None:
        """Forget a part that turns out to have no state, as a loader for validation."""
        older = [each for each in self._older.pop(key, []) if each.part() not in (None, part)]
        if self._newest.get(key) is part:
            del self._newest[key]
            if older and (previous := older.pop().part()) is not None:
                self._newest[key] = previous
        self._older[key] = older
        self._update_kept(key)

    def _hand(self, key: Key, part: Part, saved: Any) -> None:
        prepare_part(key, part, saved, self.leeway)()
        self._taken[key] = (saved, _Watched(part))

    def refuse_if_renamed(self, part: Part, *, needs_state: bool = False) -> None:
        """Refuse the first use of a part that got no state, while the state of another of its kind is unclaimed.

        With `needs_state`, as when a framework has resumed, the part is refused even if there is no such state.
        """
        if part in self._restarted:
            kind, name = self._restarted[part]
            raise StateError(
                f"the {kind} {name!r} would start from the beginning, since an earlier {kind} of that name took the "
                "restored state and has moved on; load that one's state_dict() into this one to go on, or give "
                "this one its own name="
            )
        if part not in self._stateless:
            return
        kind, name = self._stateless[part]
        unclaimed = [other for other_kind, other in self.waiting if other_kind == kind]
        if unclaimed:
            raise StateError(
                f"the {kind} {name!r} would start from the beginning: the restored state has nothing for it, and the "
                f"state of {', '.join(map(repr, unclaimed))} is unclaimed. If its block was renamed, pass "
                f"name={unclaimed[0]!r} to the {kind}; to start it anew, restore with fresh=[{name!r}]"
            )
        if needs_state:
            raise _lacking((kind, name), self._taken)
        del self._stateless[part]

    def note_own_state(self, part: Part) -> None:
        """Learn that a part has got a state of its own, from the program or from the part that it replaces."""
        self._restarted.pop(part, None)
        self._stateless.pop(part, None)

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
        noted = {key: part._save_later() for key, part in self._newest.items()}
        return lambda: _by_kind(waiting | {key: state() for key, state in noted.items()})

    def prepare(self, saved: dict[Key, Any], leeway: Leeway) -> Callable[[], None]:
        """Check the state of every part and change nothing. Return the function that takes it all on."""
        commits = []
        # Schedulers go first, since a loader that starts anew takes their step.
        for key, newest in sorted(self._newest.items(), key=lambda item: item[0][0] != "scheduler"):
            if key not in saved and key[1] not in leeway.fresh:
                if key[0] == "loader" and leeway.allows_new_loaders:
                    continue
                raise _lacking(key, saved)
            for part in self._older_parts(key):
                try:
                    commits.append(prepare_part(key, part, saved.get(key), leeway))
                except StateError:
                    continue  # It was replaced by one of other data. If it advances, saving is an error.
            # The newest goes last, so that it has the last word on an optimizer that it shares.
            commits.append(prepare_part(key, newest, saved.get(key), leeway))

        def commit() -> None:
            self.waiting = {key: state for key, state in saved.items() if key not in self._newest}
            self.leeway = leeway
            for each in commits:
                each()
            self._stateless.clear()
            self._restarted.clear()
            self._taken = {}
            for key, part in self._newest.items():
                if key in saved:
                    self._taken[key] = (saved[key], _Watched(part))
                elif key[1] not in leeway.fresh:
                    self._stateless[part] = key
            self._older = {key: [_Watched(part) for part in self._older_parts(key)] for key in self._older}

        return commit


def _by_kind(states: dict[Key, Any]) -> dict[str, dict[str, Any]]:
    saved: dict[str, dict[str, Any]] = {}
    for (kind, name), state in states.items():
        saved.setdefault(kind, {})[name] = state
    return saved


def prepare_part(key: Key, part: Part, saved: Any, leeway: Leeway) -> Callable[[], None]:
    """Return the function that gives a part its state or, if that does not fit and the user allows it, a new start."""
    try:
        return part._prepare(saved, leeway)
    except StateError as error:
        if key[1] in leeway.fresh:
            return lambda: part._start_afresh(saved)
        raise StateError(f"cannot restore the {key[0]} {key[1]!r}: {error}") from None


def _lacking(key: Key, saved: dict[Key, Any]) -> StateError:
    kind, name = key
    has = ", ".join(f"the {kind} {name!r}" for kind, name in saved) or "no loader or scheduler"
    return StateError(
        f"cannot restore: the state has nothing for the {kind} {name!r}; it has {has}. "
        f"If its block was renamed, pass the old name as name=; to start it anew, restore with fresh=[{name!r}]"
    )
