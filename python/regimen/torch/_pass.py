"""One pass of a training loop over a loader."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Self

from ._callers import refuse_bare_loader
from ._feed import Feed, Indices

Fetch = Callable[[Iterator[Indices]], Iterator[Any]]
"""Turns the indices of batches into the batches, perhaps ahead of time and in workers."""


class Pass:
    """Hands a loop its batches, or with `hands_steps` lists of them, and has the feed count them.

    Such a list has `accumulate` batches, or if that is None, as many as the run says.
    It begins at the first `next`, because Lightning calls `iter` before `set_epoch`.
    If the loader is moved in mid-pass, as by restoring a state, the pass goes on from the new place.
    """

    def __init__(self, feed: Feed, fetch: Fetch, *, hands_steps: bool, accumulate: int | None) -> None:
        self._hands_steps = hands_steps
        self._feed = feed
        self._fetch = fetch
        self._accumulate = accumulate
        self._jumps: int | None = None
        self._fetched: Iterator[Any] | None = None
        self._failures: list[Exception] = []
        self._is_over = False
        self._is_replaced = False

    def __iter__(self) -> Self:
        return self

    def __len__(self) -> int:
        if self._hands_steps:
            raise TypeError("steps() has no length; count_steps counts the steps")
        return self._feed.length()

    def __bool__(self) -> bool:
        return True

    def __next__(self) -> Any:
        if self._is_replaced:
            raise RuntimeError(
                "the loader keeps one place in the data, and a later iter() or steps() has taken it"
            )
        if self._is_over:
            raise StopIteration
        feed = self._feed
        if self._jumps != feed.jumps:
            self._begin()
        if self._fetched is None and feed.is_done():
            self._end(is_complete=True)
            raise StopIteration
        try:
            batches = [self._next_batch()]
            if self._hands_steps:
                batches += [self._next_batch() for _ in range(feed.step_length(self._accumulate) - 1)]
        except BaseException:
            # torch would skip a batch that failed, behind the back of the state. Here another `next` tries it again.
            self._fetched = None
            raise
        feed.receive(len(batches))
        if feed.is_done():
            # This ends the workers, which a loop that never asks for more would leave running.
            self._fetched = None
        return batches if self._hands_steps else batches[0]

    def _begin(self) -> None:
        refuse_bare_loader()
        self._fetched = None
        self._feed.begin_pass(hands_steps=self._hands_steps)
        self._jumps = self._feed.jumps

    def _next_batch(self) -> Any:
        if self._fetched is None:
            self._failures = []
            self._fetched = self._fetch(_until_failure(self._feed.batches(), self._failures))
        try:
            return next(self._fetched)
        except StopIteration as stop:
            if self._failures:
                raise self._failures.pop() from None
            raise RuntimeError(
                "the dataset or collate_fn raised StopIteration in the middle of a pass"
            ) from stop

    def _end(self, *, is_complete: bool = False) -> None:
        self._fetched = None
        if not self._is_over and self._jumps is not None:
            self._feed.end_pass(is_complete=is_complete)
        self._is_over = True

    def give_way(self) -> None:
        """Ends this pass, because the loader starts another."""
        self._is_replaced = not self._is_over
        self._end()

    def __del__(self) -> None:
        self._end()


def _until_failure(indices: Iterator[Indices], failures: list[Exception]) -> Iterator[Indices]:
    """Keeps an error back, so that the loop first gets the batches that workers fetched before it."""
    try:
        yield from indices
    except Exception as error:  # noqa: BLE001 - the pass raises it later
        failures.append(error)
