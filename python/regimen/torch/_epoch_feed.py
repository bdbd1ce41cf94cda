"""The place of a loader in the epochs of a sampler."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from regimen._errors import StateError
from regimen._job.ranks import ALONE, RankReader, Ranks
from regimen._job.terms import steps_in
from regimen._parts import Leeway
from regimen._prepared import Prepared, Start, Stretch

from ._feed import Feed, Indices

# An estimate lays out epochs of about so many samples in all, which takes a second or two. A call costs as much as
# the second number of them.
_SAMPLES_FOR_ESTIMATE = 20_000_000
_SAMPLES_FOR_CALL = 10_000


class _Place(NamedTuple):
    start: Start
    stretch: Stretch | None = None
    """The batches from the start on, once they have been laid out for some ranks."""
    received: int = 0
    stays_in_epoch: bool = False
    """Set if the next pass is over what is left of a finished epoch, which is nothing."""
    has_begun: bool = False


class EpochFeed(Feed):
    """The feed of a sampler.

    An epoch that is finished stays the feed's place until a pass begins the next one. So looking
    at the next epoch's length, as only one rank may do, does not change the state.
    """

    _place: _Place
    _first_place = _Place(Start(epoch=0))

    def __init__(self, prepared: Prepared, ranks: RankReader, *, repeats: bool) -> None:
        super().__init__(prepared.sampler, ranks, repeats=repeats)
        self.prepared = prepared
        self.batch_size = prepared.batch_size
        self.seed = prepared.seed
        self.samples = prepared.samples
        self._lengths: dict[tuple[Ranks, int], int] = {}
        self._accumulations: Iterator[int] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_accumulations": None, "_lengths": {}}

    def _describe(self, start: Start, ranks: Ranks) -> Stretch:
        return self.prepared.describe(start, ranks, repeats=self.evens_out_ranks)

    def _placed(self) -> Stretch:
        """Return the batches from the start on, and lay them out anew if a process group has appeared."""
        place = self._place
        if place.stretch is not None and (self.is_in_pass or place.received == place.stretch.left > 0):
            return place.stretch
        ranks = self.ranks.read()
        if place.stretch is not None and place.stretch.ranks == ranks:
            return place.stretch
        stretch = self._describe(place.start, ranks)
        self._place = place._replace(stretch=stretch, received=0)
        return stretch

    def is_at_epochs_end(self) -> bool:
        start, stretch, received, _, has_begun = self._place
        # A loader for evaluation has no state, so it must give the same epoch before and after a resume.
        if not self.repeats or stretch is None:
            return False
        return received == stretch.left and (has_begun or bool(start.state))

    def _is_between_epochs(self) -> bool:
        return self.is_at_epochs_end() and not self.is_in_pass and not self._place.stays_in_epoch

    def _start_of(self, epoch: int) -> Start:
        """Return the start of an epoch. The next one goes on from the batches that this one has counted."""
        start, stretch = self._place[:2]
        return stretch.next_start() if stretch is not None and epoch == start.epoch + 1 else Start(epoch)

    @property
    def epoch(self) -> int:
        return self._place.start.epoch + self._is_between_epochs()

    @property
    def taken(self) -> int:
        if self._is_between_epochs() or self._place.stretch is None:
            return 0
        return self._place.stretch.taken + self._place.received

    def _current(self) -> Stretch:
        if self._is_between_epochs():
            return self._describe(self._start_of(self.epoch), self.ranks.read())
        return self._placed()

    def length(self) -> int:
        stretch = self._current()
        return stretch.taken + stretch.left

    def _length_of(self, epoch: int) -> int:
        """Return the length of an epoch in a job that has always had the present ranks."""
        key = (self.ranks.read(), 0 if self.batch_size else epoch)
        if key not in self._lengths:
            self._lengths[key] = self._describe(Start(key[1]), key[0]).left
        return self._lengths[key]

    def _estimated_lengths(self, first: int) -> Iterator[int]:
        last = first + _SAMPLES_FOR_ESTIMATE // (self.samples + _SAMPLES_FOR_CALL)
        return (self._length_of(min(epoch, last)) for epoch in itertools.count(first))

    def epoch_lengths(self) -> Iterator[int]:
        return self._estimated_lengths(0)

    def lengths_ahead(self, *, is_exact: bool = False) -> Iterator[int]:
        stretch = self._current()
        yield stretch.taken + stretch.left - self.taken
        # The count of earlier batches matters only to a batch size that follows a schedule.
        while stretch.batches_after and is_exact:
            stretch = self._describe(stretch.next_start(), self.ranks.read())
            yield stretch.left
        first = stretch.epoch + 1
        yield from (
            map(self._length_of, itertools.count(first)) if is_exact else self._estimated_lengths(first)
        )

    def epochs_left(self) -> range:
        facts = self.job.run_of(supply=self)
        if facts is None or not facts.epochs or facts.epochs % 1:
            raise ValueError(
                "a sampler does not know where its run ends, unless the run has a whole number of epochs; "
                "give the loader a sampled.v1 run, or count the epochs yourself"
            )
        return range(self.epoch, int(facts.epochs))

    def count_steps(self, epochs: int, accumulate: int | None) -> int:
        lengths = map(self._length_of, range(epochs))
        if accumulate is not None:
            return steps_in(lengths, accumulate)
        accumulations = self.job.accumulations(self, 0)
        steps = 0
        for left in lengths:
            while left > 0:
                left -= next(accumulations)
                steps += 1
        return steps

    def set_epoch(self, epoch: int) -> None:
        if epoch == self.epoch:
            return
        place = self._place
        is_just_restored = place.start.state and not place.received
        if self.is_at_epochs_end() and is_just_restored and epoch == place.start.epoch:
            # A loop that saved its own epoch with that epoch's last batch must not get the epoch again.
            self._place = place._replace(stays_in_epoch=True)
        else:
            self._jump(_Place(self._start_of(epoch)))

    def _begin(self, *, hands_steps: bool) -> None:
        if self._is_between_epochs():
            self._jump(_Place(self._start_of(self.epoch)))
        stretch = self._placed()
        self._place = self._place._replace(stays_in_epoch=False, has_begun=True)
        self._accumulations = None
        if stretch.ranks.rank == 0:
            self._warn(stretch.notes, _LEVEL_OF_LOOP)

    def _step(self) -> int:
        """Return the job's step. If nothing counts steps, the samples so far tell it."""
        job = self.job
        facts = job.run_of(supply=self)
        if job.step is not None or facts is None or not facts.has_batch_size:
            return job.step or 0
        samples = self.epoch * self.samples + self.taken * self.samples // max(1, self.length())
        return job.handle_of(facts).step_at(samples=samples + 1) - 1

    def batches(self) -> Iterator[Indices]:
        batches = self.prepared.batches(self._placed(), self._place.received)
        return zip(batches, self._seq_lengths(self._step()) if self.tells_seq_length else itertools.repeat(0))

    def _seq_lengths(self, first: int) -> Iterator[int]:
        """Yield the sequence length of each batch, from the start of a step on."""
        job = self.job
        facts = job.run_of(supply=self)
        counts = job.accumulations(self, first) if self.repeats else itertools.repeat(self.length())
        for step, count in enumerate(counts, first):
            length = job.handle_of(facts).batch_at(step).seq_length if facts else None
            yield from itertools.repeat(length or 0, count)

    def is_done(self) -> bool:
        stretch = self._placed()
        return self._place.received == stretch.left

    def step_length(self, accumulate: int | None) -> int:
        if accumulate is None and self.repeats:
            # The generator must not keep this feed alive.
            self._accumulations = self._accumulations or self.job.accumulations(
                weakref.proxy(self), self._step()
            )
            accumulate = next(self._accumulations)
        return min(accumulate or 1, self._placed().left - self._place.received)

    def _advance(self, count: int) -> None:
        start, stretch, received, *_ = self._place
        self._place = _Place(start, stretch, received + count, False, True)

    def _place_to_leave(self) -> Any:
        return self._place, self.is_at_epochs_end(), self.prepared.data_hash

    def _place_after(self, left: Any) -> _Place | None:
        place, is_finished, data_hash = left
        if is_finished:
            start = place.stretch.next_start()
            facts = self.job.run_of(supply=self)
            return None if facts is not None and 0 < facts.epochs <= start.epoch else _Place(start)
        # Other sizes make other batches, of which none have been taken.
        return place if data_hash == self.prepared.data_hash else _Place(Start(place.start.epoch))

    def _save_later(self) -> Callable[[], Any]:
        start = self._place.start
        if start.state is not None and not self._place.received and not start.rebatch:
            return lambda: {"sampler": start.state}
        stretch = self._placed()
        received = self._place.received
        return lambda: {"sampler": self.prepared.save(stretch, received)}

    def _prepare(self, saved: Any, leeway: Leeway) -> Callable[[], None]:
        state = saved.get("sampler") if isinstance(saved, dict) else None
        if not state or not isinstance(state, str):
            raise StateError("the state is not that of a loader with a sampler")
        # Any ranks will do for the check, and the process group may not exist yet.
        stretch = self._describe(Start(0, state, leeway.rebatch), self.ranks.known() or ALONE)
        return lambda: self._settle_at(_Place(Start(stretch.epoch, state, leeway.rebatch), stretch))

    def _start_afresh(self, saved: Any) -> None:
        self._settle_at(self._first_place)

    def from_adapter(self, state: Mapping[str, Any]) -> Any:
        """Return the state of a copied `regimen_torch.BatchSampler` as `_save` would have given it."""
        return {"sampler": self.prepared.from_adapter(state)}


# The frames from `_warn` up to the user's loop: `_begin`, `begin_pass`, `Pass._begin` and `Pass.__next__`.
_LEVEL_OF_LOOP = 6
