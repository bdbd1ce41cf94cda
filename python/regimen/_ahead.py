"""Fetching the values of consecutive steps in blocks, so that a step costs no round trip to the engine."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Generic, SupportsIndex, TypeVar

from ._objects import Built

T = TypeVar("T")

_SHORTEST_BLOCK = 16
_LONGEST_BLOCK = 4096
_LARGEST_COUNT = 2**63 - 1


def as_count(value: SupportsIndex, what: str) -> int:
    """Return a whole number that the engine can take, such as a step. `what` names it in an error."""
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"{what} must be an integer, but is {value!r}") from None
    if not 0 <= count <= _LARGEST_COUNT:
        raise ValueError(f"{what} must be from 0 to 2**63 - 1, but is {count}")
    return count


class Ahead(Generic[T]):
    """The one block of values that a method of the engine gave last.

    Blocks grow while the steps come in order, and are short again after a leap.
    """

    def __init__(self, owner: Built, method: str, **params: int) -> None:
        # The owner holds this object, which therefore must not hold the owner.
        self._fetch: Callable[..., Sequence[T]] = functools.partial(
            owner._session.call, method, path=owner.path, **params
        )
        # One attribute holds the first step and the values, so that no thread sees them out of step.
        self._block: tuple[int, Sequence[T]] = (0, ())

    def at(self, step: SupportsIndex) -> T:
        """Return a step's value. The engine gives at least one value, and at most as many as it is asked for."""
        if type(step) is not int:
            step = as_count(step, "the step")
        start, values = self._block
        if 0 <= step - start < len(values):
            return values[step - start]
        count = _SHORTEST_BLOCK
        if step == start + len(values):
            count = min(max(count, 4 * len(values)), _LONGEST_BLOCK)
        values = self._fetch(start=as_count(step, "the step"), count=count)
        self._block = (step, values)
        return values[0]
