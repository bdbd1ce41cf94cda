"""Bounds in `Annotated`, as annotated-types and pydantic write them, turned into the engine's rules."""

import math
from collections.abc import Iterable, Iterator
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
    return shape.described(validate=",".join(rules)) if rules else shape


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
