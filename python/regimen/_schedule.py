"""Built schedules."""

import math
from functools import cached_property
from typing import Any, SupportsFloat, SupportsIndex

from ._ahead import Ahead, as_count
from ._objects import Built


def as_score(score: SupportsFloat) -> float:
    """Return a number, or a tensor or an array of one element, as a float."""
    number: Any = score
    try:
        if hasattr(number, "item"):  # Unlike float(), this gives no warning for a tensor that has a gradient.
            number = number.item()
    except (ValueError, RuntimeError) as error:
        raise TypeError(f"a score must be a single number: {error}") from None
    if not isinstance(number, SupportsFloat):
        raise TypeError(f"a score must be a number, but is {score!r}")
    if math.isnan(number):
        raise ValueError("the score is NaN, which is neither better nor worse than another")
    return float(number)


class Schedule(Built):
    """A built `@schedules` block. Its values are those of `regimen eval` with the same scores."""

    # The values that were fetched last, and the generation of the config for which they hold.
    _fetched: tuple[int, Ahead[float]] | None = None

    def __call__(self, step: SupportsIndex) -> float:
        """Return the value at a step, counted from 0. Asking changes no state.

        Any step may be asked for, except one before the latest score of a schedule that follows scores.
        """
        generation = self._session.generation
        fetched = self._fetched
        if fetched is None or fetched[0] != generation:
            fetched = self._fetched = (generation, Ahead(self, "schedule.values"))
        return fetched[1].at(step)

    def observe(self, step: SupportsIndex, score: SupportsFloat) -> None:
        """Give a score, which this step and the later ones see. A schedule without a plateau ignores it.

        Scores come in the order of their steps. Giving the latest again changes nothing. Another score for
        the same step is a ValueError, and so is NaN.
        """
        step = as_count(step, "the step")
        number = as_score(score)
        if not self._follows_scores:
            return
        try:
            self._call("schedule.observe", step=step, score=repr(number))
        finally:  # The engine may have taken the score even if the call was interrupted.
            self._session.generation += 1

    @cached_property
    def _facts(self) -> Any:
        """What `_describe` gives, for the members that never change."""
        return self._describe()

    @property
    def _follows_scores(self) -> bool:
        return bool(self._facts["follows_scores"])

    def _describe(self) -> Any:
        return self._call("schedule.describe")

    def _first_step(self) -> int:
        """Return the step of the latest score that a plateau in the schedule has had, or 0."""
        return int(self._describe()["scored_step"]) if self._follows_scores else 0
