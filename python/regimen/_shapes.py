"""Shapes: what an annotation accepts from a config, and how a checked value becomes that type.

A shape judges nothing. Its description goes into the declarations file, and the engine does the checking.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Description = dict[str, Any]
NULL = "${null}"


class Ready(NamedTuple):
    """The object of a block, which is passed on as it is."""

    value: Any


class Chosen(NamedTuple):
    """A value of a union, with the position of the member that the engine checked it as."""

    member: int
    value: Any


class NoSpellingError(Exception):
    """No config could write this value."""


def plain(value: Any) -> Any:
    """Returns a value that has no type to go by, as dicts, lists and built objects."""
    if isinstance(value, Ready):
        return value.value
    if isinstance(value, Chosen):
        return plain(value.value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value


def spell_plain(value: Any) -> Any:
    """Returns a default as values that TOML holds, or raises NoSpellingError."""
    kind = type(value)
    if kind in (bool, float) or (kind is int and -(2**63) <= value < 2**63):
        return value
    if kind is str and "${" not in value and not any("\ud800" <= letter <= "\udfff" for letter in value):
        return value
    if kind in (list, tuple):
        return [spell_plain(item) for item in value]
    if kind is dict:
        return {_spell_key(key): spell_plain(item) for key, item in value.items()}
    raise NoSpellingError


def _spell_key(key: Any) -> Any:
    if not isinstance(key, str) or key.startswith("@"):
        raise NoSpellingError
    return spell_plain(key)


@dataclasses.dataclass(frozen=True)
class Shape:
    """The shape of one annotation."""

    description: Description
    make: Callable[[Any], Any] = plain
    """Makes the annotated type from a checked value that is neither a block nor None."""
    spell: Callable[[Any], Any] = spell_plain
    """Is the reverse of make, for a default."""
    adapt: Callable[[Any], Any] | None = None
    """Makes the annotated type from the object of a block, where the two can differ."""

    def convert(self, value: Any) -> Any:
        if isinstance(value, Ready):
            return self.adapt(value.value) if self.adapt else value.value
        return None if value is None else self.make(value)

    def described(self, **facts: Any) -> "Shape":
        """Returns the shape with more facts in its description."""
        return dataclasses.replace(self, description=self.description | facts)


ANYTHING = Shape({"type": "any", "nullable": True})
BLOCK = Shape({"type": "block", "takes": ["*"]})


def no_spelling(value: Any) -> Any:
    raise NoSpellingError


def choice(kind: str, options: list[tuple[Any, Any]]) -> Shape:
    """Returns the shape of constants of one kind. An option is what a config writes, and what arrives."""

    def spell(value: Any) -> Any:
        for written, option in options:
            if type(option) is type(value) and option == value:
                return spell_plain(written)
        raise NoSpellingError

    description = {"type": kind, "choices": [written for written, _ in options]}
    return Shape(description, dict(options).__getitem__, spell)


def array(item: Shape, container: Callable[[Any], Any]) -> Shape:
    def spell(value: Any) -> Any:
        if not isinstance(value, (list, tuple)):  # A set has no order to write down.
            raise NoSpellingError
        return [item.spell(each) for each in value]

    description = {"type": "array", "values": item.description}
    return Shape(description, lambda value: container(map(item.convert, value)), spell)


def table(item: Shape, key_type: Callable[[str], Any] = str) -> Shape:
    def make(value: Any) -> Any:
        return {key_type(key): item.convert(each) for key, each in value.items()}

    def spell(value: Any) -> Any:
        if not isinstance(value, dict):
            raise NoSpellingError
        return {_spell_key(key): item.spell(each) for key, each in value.items()}

    return Shape({"type": "table", "values": item.description}, make, spell)


def fixed_tuple(members: Sequence[Shape]) -> Shape:
    def make(value: Any) -> Any:
        return tuple(member.convert(item) for member, item in zip(members, value, strict=True))

    def spell(value: Any) -> Any:
        if not isinstance(value, (list, tuple)) or len(value) != len(members):
            raise NoSpellingError
        return [member.spell(item) for member, item in zip(members, value, strict=True)]

    return Shape({"type": "tuple", "members": [member.description for member in members]}, make, spell)


def _defaults_of(record: Shape) -> dict[str, Any]:
    params = record.description["params"].items()
    return {
        param.get("keys", [name])[0]: param["default"]
        for name, param in params
        if param.get("default", NULL) != NULL
    }


def union(members: Sequence[Shape]) -> Shape:
    if any(member is BLOCK for member in members):  # One stands for all the classes.
        members = [*(member for member in members if member is not BLOCK), BLOCK]
    if len(members) == 1:
        return members[0]

    def make(value: Any) -> Any:
        return members[value.member].convert(value.value) if isinstance(value, Chosen) else plain(value)

    def spell(value: Any) -> Any:
        for member in members:
            try:
                spelt = member.spell(value)
            except NoSpellingError:
                continue
            # The engine tells the records of a union apart by their keys, so those at their defaults are written too.
            has_rivals = sum(each.description["type"] == "table" for each in members) > 1
            return _defaults_of(member) | spelt if has_rivals and "params" in member.description else spelt
        raise NoSpellingError

    return Shape({"type": "union", "members": [member.description for member in members]}, make, spell)
