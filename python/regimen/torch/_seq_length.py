"""Gives a `collate_fn` the sequence length of its batch's step, also in a worker."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from ._feed import Indices


def takes_seq_length(collate: Callable[..., Any], *, is_needed: bool) -> bool:
    """Tell whether a function has the parameter. A length that the user has bound to it stays, unless one is needed."""
    if isinstance(collate, functools.partial) and "seq_length" in collate.keywords:
        return is_needed
    try:
        return "seq_length" in inspect.signature(collate).parameters
    except (TypeError, ValueError):  # Some built-in functions have no signature.
        return False


class WithLength:
    """A dataset that is asked for a batch's indices with a length, and passes the length on beside the samples."""

    def __init__(self, dataset: Any) -> None:
        self._dataset = dataset

    def __getitems__(self, batch: Indices) -> tuple[Any, int]:
        indices, seq_length = batch
        if getattr(self._dataset, "__getitems__", None):
            return self._dataset.__getitems__(indices), seq_length
        return [self._dataset[index] for index in indices], seq_length

    def __getattr__(self, name: str) -> Any:
        # A `worker_init_fn` finds this object in `get_worker_info().dataset`. Unpickling asks before there is a dataset.
        return getattr(object.__getattribute__(self, "_dataset"), name)


def collate_with_length(collate: Callable[..., Any], fetched: tuple[Any, int]) -> Any:
    samples, seq_length = fetched
    return collate(samples, seq_length=seq_length)
