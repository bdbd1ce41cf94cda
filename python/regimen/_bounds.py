"""Bounds in `Annotated`, as annotated-types and pydantic write them, turned into the engine's rules."""

import dataclasses
import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ._shapes import Shape

# Each bound has its rule, and the way to round it for an integer: above 0.5 means above 0.
_COMPARISONS = {
    "gt": ("gt", math.floor),
    "ge": ("gte", math.ceil),
    "lt": ("lt", math.ceil),
    "le": ("lte", math.floor),
}
_LENGTHS = {"min_length": "min", "max_length": "max"}


def bounded(shape: Shape, metadata: Iterable[Any]) -> Shape:
    """Returns the shape with those of the bounds that apply to its type."""
    description = shape.description
    rules = [description["validate"]] if "validate" in description else []
    for constraint in _flatten(metadata):
        if description["type"] in ("int", "float", "@schedules"):
            rules += _number_rules(constraint, whole=description["type"] == "int")
        elif description["type"] in ("string", "array", "table") and "params" not in description:
            rules += _length_rules(constraint)
        if (
            description["type"] == "string"
            and "choices" not in description
            and getattr(constraint, "pattern", None)
        ):
            shape = _with_pattern(shape, constraint.pattern)
        if type(constraint).__name__ == "Predicate":
            shape = _checked_when_built(shape, constraint.func, f"satisfy {constraint!r}")
    return shape.described(validate=",".join(rules)) if rules else shape


def _with_pattern(shape: Shape, pattern: str | re.Pattern[str]) -> Shape:
    """The engine checks a pattern as far as Go reads it as Python does, and the rest is checked here."""
    if isinstance(pattern, str) or pattern.flags == re.UNICODE:
        shape = shape.described(pattern=getattr(pattern, "pattern", pattern))
    try:
        compiled = re.compile(pattern)
    except re.error:  # It is in the dialect of pydantic's own engine, as \p{L} is, which Go reads too.
        return shape
    return _checked_when_built(shape, compiled.search, f"match the pattern {compiled.pattern}")


def _checked_when_built(shape: Shape, holds: Callable[[Any], Any], demand: str) -> Shape:
    def make(value: Any) -> Any:
        made = shape.make(value)
        if not holds(made):
            raise ValueError(f"a parameter must {demand}")  # The value may be a secret.
        return made

    return dataclasses.replace(shape, make=make)


def _flatten(metadata: Iterable[Any]) -> Iterator[Any]:
    for item in metadata:
        yield item
        inner = getattr(item, "metadata", None)  # pydantic's Field keeps its bounds there.
        if isinstance(inner, list):
            yield from _flatten(inner)


def _number_rules(constraint: Any, *, whole: bool) -> Iterator[str]:
    for attribute, (rule, to_whole) in _COMPARISONS.items():
        bound = getattr(constraint, attribute, None)
        if not isinstance(bound, (int, float)):
            continue
        if not whole:
            yield f"{rule}={float(bound)!r}".removesuffix(".0")
        elif abs(bound) < 2**63:  # No integer of a config reaches a larger bound.
            yield f"{rule}={to_whole(bound)}"
    if factor := getattr(constraint, "multiple_of", None):
        yield f"multiple_of={factor}"
    if getattr(constraint, "allow_inf_nan", None) is False:
        yield "finite"


def _length_rules(constraint: Any) -> Iterator[str]:
    for attribute, rule in _LENGTHS.items():
        if isinstance(length := getattr(constraint, attribute, None), int):
            yield f"{rule}={length}"
