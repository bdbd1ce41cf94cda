"""The objects that torch and the frameworks expect as a loader's `sampler` and `batch_sampler`."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

import torch.utils.data

from ._callers import is_lightnings_epoch
from ._feed import Feed

_OTHER_LOADER = (
    "the batches of a regimen.torch.DataLoader can only be read by iterating that loader: they are already "
    "sharded, and the loader counts them for its state; with accelerate, prepare only the model and the "
    "optimizer, and not the loader"
)


class EpochSampler(torch.utils.data.DistributedSampler[int]):
    """Tells frameworks that the loader is already sharded, and passes their `set_epoch` on. It samples nothing."""

    def __init__(self, feed: Feed) -> None:
        # The base's constructor would read the ranks too early.
        self._feed = feed

    @property
    def rank(self) -> int:  # type: ignore[override]
        return self._feed.ranks.read().rank

    @property
    def num_replicas(self) -> int:  # type: ignore[override]
        return self._feed.ranks.read().world_size

    @property
    def epoch(self) -> int:  # type: ignore[override]
        return self._feed.epoch

    def set_epoch(self, epoch: int) -> None:
        if operator.index(epoch) < 0:
            raise ValueError(f"the epoch must be at least 0, but is {epoch}")
        if not is_lightnings_epoch():
            self._feed.set_epoch(operator.index(epoch))

    def __iter__(self) -> Iterator[int]:
        raise RuntimeError(_OTHER_LOADER)

    def __len__(self) -> int:
        raise TypeError("this sampler has no length; len(loader) gives the number of batches")


class BatchSampler(torch.utils.data.Sampler[list[Any]]):
    """Gives torch the indices of the batches, but only while its own loader is starting a pass."""

    def __init__(self, feed: Feed, sampler: EpochSampler) -> None:
        self.sampler = sampler
        self._feed = feed
        self.offered: Iterator[Any] | None = None

    def __iter__(self) -> Iterator[list[Any]]:
        if self.offered is None:
            raise RuntimeError(_OTHER_LOADER)
        return self.offered

    def __len__(self) -> int:
        return self._feed.length()
