"""A sampler that the engine has prepared for one dataset, and the calls that ask it for batches."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _sizes
from ._data import Dataset, Sampler
from ._errors import StateError, record_of
from ._job.ranks import Ranks


class Start(NamedTuple):
    """Where batches begin: at the start of an epoch, or at the place in it that a cursor's state tells."""

    epoch: int
    state: str | None = None
    rebatch: bool = False
    batches_before: int = 0
    """A rank's batches in the earlier epochs, if the sampler goes on from that count and it is known."""


@dataclass(frozen=True)
class Stretch:
    """One rank's batches from a start to the end of the epoch."""

    place: dict[str, Any]
    """What the engine knows the stretch by."""
    ranks: Ranks
    epoch: int
    taken: int
    """The number of the epoch's batches before the start."""
    left: int
    notes: list[tuple[str, str]]
    """The kind and the text of each warning."""
    batches_after: int
    """The `batches_before` of the next epoch."""

    def next_start(self) -> Start:
        return Start(self.epoch + 1, batches_before=self.batches_after)


# The ids of prepared samplers that are no longer used, by config. The next one to be prepared
# frees them, because a finalizer may run in the middle of another call to the engine.
_unused: weakref.WeakKeyDictionary[Any, list[tuple[int, int]]] = weakref.WeakKeyDictionary()


class Prepared:
    """No call changes what a later call returns, so a copy in another process only has to prepare again."""

    def __init__(self, sampler: Sampler, sizes: Any, count: int) -> None:
        self.sampler = sampler
        self.samples = count
        self._data = _describe_sizes(sampler, sizes, count)
        self._pid: int | None = None
        self._prepare_in_engine()

    def _prepare_in_engine(self) -> None:
        unused = _unused.setdefault(self.sampler._session, [])
        released = [unused.pop() for _ in range(len(unused))]
        release = [handle for pid, handle in released if pid == os.getpid()]
        reply = self.sampler._call("sampler.prepare", release=release, **self._data)
        self._handle: int = reply["prepared"]
        self.batch_size: int = reply["batch_size"]
        self.seed: int | None = reply["seed"]
        self._pid = os.getpid()
        weakref.finalize(self, unused.append, (self._pid, self._handle))

    @property
    def data_hash(self) -> int:
        """Tells these sizes from others, within one process."""
        return hash(tuple(self._data.items()))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pid": None}

    def _call(self, method: str, **params: Any) -> Any:
        if self._pid != os.getpid():
            self._prepare_in_engine()
        return self.sampler._session.call(method, prepared=self._handle, **params)

    def describe(self, start: Start, ranks: Ranks, *, repeats: bool) -> Stretch:
        """Lays out a rank's batches. It refuses a state of other data or of another sampler."""
        place = {
            "epoch": start.epoch if start.state is None else 0,
            "state": start.state or "",
            "rebatch": start.rebatch,
            "batches_before": start.batches_before,
            **ranks._asdict(),
            "no_repeats": not repeats,
        }
        reply = self._call("sampler.describe", place=place)
        return record_of(Stretch, {**reply, "place": place, "ranks": ranks})

    def batches(self, stretch: Stretch, skip: int) -> Iterator[list[int]]:
        """Yields the batches of a stretch after the first `skip`, and fetches many at a time."""
        while skip < stretch.left:
            block = self._call("sampler.batches", place=stretch.place, received=skip)
            skip += len(block)
            yield from block

    def save(self, stretch: Stretch, received: int) -> str:
        """Returns the state of a cursor that has handed out so many batches of the stretch."""
        return str(self._call("sampler.save", place=stretch.place, received=received))

    def from_adapter(self, state: Mapping[str, Any]) -> str:
        """Checks the state of a copied `regimen_torch.BatchSampler`, and returns it as a cursor's."""
        match state:
            case {"epoch": int(epoch), "legs": [_, *_] as legs, "digest": str(digest)}:
                if all(map(_is_leg, legs)):
                    done = [{"world_size": ranks, "batches": batches} for ranks, batches in legs]
                    return str(self._call("sampler.from_adapter", epoch=epoch, legs=done, digest=digest))
        raise StateError("the state of regimen_torch.py is damaged: it needs an epoch, legs and a digest")


def _is_leg(leg: object) -> bool:
    return isinstance(leg, list | tuple) and len(leg) == 2 and all(type(number) is int for number in leg)


def _describe_sizes(sampler: Sampler, sizes: Any, count: int) -> dict[str, Any]:
    """Returns the parameters that tell the engine where the sizes come from."""
    if sizes is None:
        return {"count": count}
    if isinstance(sizes, Dataset):
        if sizes.config is not sampler.config:
            raise ValueError("sizes and sampler must be built from the same config")
        return {"count": count, "dataset": sizes.path}
    return {"count": count, **_sizes.encode(sizes)}
