"""What a loader needs from the object that keeps its place in the data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Protocol


class Feed(Protocol):
    """Gives the indices of batches, and counts those that the training loop has received.

    Workers fetch ahead of the loop, so reading `batches` moves nothing. Only `receive` does.
    """

    jumps: int
    """Rises whenever the place changes other than by `receive`, which outdates the batches fetched ahead."""

    _advances: int
    """Rises whenever the loop receives batches, or loads the loader's own state."""

    @property
    def epoch(self) -> int:
        """The number of the current epoch."""

    @property
    def taken(self) -> int:
        """How many batches of the current epoch the loop has received, also before a resume."""

    def length(self) -> int:
        """Returns the whole length of the current epoch."""

    def count_steps(self, epochs: int, accumulate: int) -> int:
        """Returns the number of optimizer steps in the first epochs."""

    def set_epoch(self, epoch: int) -> None:
        """Moves to the start of an epoch, unless it is the current one."""

    def begin_pass(self) -> None:
        """Moves to where a new pass starts."""

    def end_pass(self) -> None:
        """Notes that the loop has left the pass, at its end or before."""

    def batches(self) -> Iterator[list[Any]]:
        """Yields the indices of each batch that the pass has left."""

    def is_done(self) -> bool:
        """Tells whether the pass has no batch left."""

    def step_length(self, accumulate: int) -> int:
        """Returns the number of batches in the next step, whose first batch has been fetched."""

    def receive(self, count: int) -> None:
        """Counts batches as handed to the loop."""

    def _save(self) -> Any: ...

    def _save_later(self) -> Callable[[], Any]:
        """Notes the place without a call to the engine. Returns a function that gives its state."""

    def _prepare(self, saved: Any, *, rebatch: bool) -> Callable[[], None]: ...
