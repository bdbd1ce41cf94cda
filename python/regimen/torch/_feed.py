"""The object that keeps a loader's place in the data."""

from __future__ import annotations

import abc
import copy
import threading
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from regimen._job import watch
from regimen._job.job import Job, job_of
from regimen._job.ranks import RankReader
from regimen._job.terms import RunFacts
from regimen._job.watch import Tally
from regimen._objects import Built
from regimen._parts import Part

Indices = tuple[list[Any], int]
"""The indices of a batch, and the sequence length of its step or 0."""

_ADVANCES_BETWEEN_CHECKS = 256


@dataclass
class _Pass:
    """What a feed remembers of its latest pass."""

    start: Any
    """The feed's `_place` when the pass began."""
    jumps: int
    tally: Tally
    advances: int
    hands_steps: bool
    steps_taken: int
    """The job's steps when the pass began."""
    items: int = 0
    is_open: bool = True
    batches_of_others: int | None = None
    """If the pass was left early, with no step during it: what the other feeds had handed over by then."""
    look: tuple[Any, Tally, int] | None = None
    """If the pass was a look: the place, the tally and the advances that it had reached."""


class Feed(watch.Feed, Part):
    """Gives the indices of batches, and counts those that the training loop has received.

    Workers fetch ahead of the loop, so reading `batches` moves nothing. Only `receive` does.
    This class decides where a pass starts. Its subclasses know the data.
    """

    run: RunFacts | None = None
    batch_size = 0
    seed: int | None = None
    samples = 0

    _place: Any
    """Where the feed stands. It is replaced as a whole, so that an earlier one can be put back."""
    _first_place: Any
    _line: object = None
    """What a feed has in common with those that it replaces."""
    _has_taken_over = False

    def __init__(self, block: Built, ranks: RankReader, *, repeats: bool) -> None:
        self.block = block
        self.ranks = ranks
        self.repeats = repeats
        """False for a feed that evaluates. It has no state, and starts again at each pass."""
        self.evens_out_ranks = repeats
        self.tells_seq_length = False
        self.is_driven = False
        """Set if a framework takes the batches. It may leave any pass without asking for one batch more."""
        self.tally = Tally()
        self.thread = 0
        self.jumps = 0
        """Rises whenever the place changes other than by `receive`, which outdates the batches fetched ahead."""
        self._advances = 0
        self._pass: _Pass | None = None
        self._has_looked = False
        self._warned: set[str] = set()
        self._place = self._restored = self._first_place

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pass": None}

    @property
    def job(self) -> Job:
        return job_of(self.block.config)

    @property
    def name(self) -> str:
        return self.block.path

    @property
    def world_size(self) -> int:
        return self.ranks.read().world_size

    @property
    def is_in_pass(self) -> bool:
        return self._pass is not None and self._pass.is_open and self._pass.jumps == self.jumps

    @property
    def batches_in_pass(self) -> int:
        return self.tally.batches - self._pass.tally.batches if self._pass and self.is_in_pass else 0

    @property
    def hands_steps(self) -> bool:
        return self._pass is not None and self.is_in_pass and self._pass.hands_steps

    def _jump(self, place: Any) -> None:
        self._place = place
        self.jumps += 1

    def _settle_at(self, place: Any) -> None:
        """Move to where the job starts or resumes."""
        self._jump(place)
        self._restored = place

    def take_over(self, name: str) -> None:
        """Go on where the latest pass of a loader ended that had the same name, block, ranks and number of samples."""
        self._line = (name, self.name, self.samples, self.ranks.given)
        left = self.job.place_left_by(self._line)
        if left is not None and self.jumps == 0 and (place := self._place_after(left)) is not None:
            self._jump(place)
            self._has_taken_over = True
            self.block.config._parts.note_own_state(self)

    def rewind(self) -> None:
        """Go back to where the job starts or resumes, whatever has been taken since."""
        self._jump(self._restored)

    def for_validation(self, *, keeps_repeats: bool) -> Feed:
        """Return a feed of the same batches that evaluates, from the start of the data."""
        twin = copy.copy(self)
        twin.repeats = False
        twin.evens_out_ranks = keeps_repeats
        if self.repeats:
            twin._settle_at(self._first_place)
        return twin

    def begin_pass(self, *, hands_steps: bool) -> None:
        """Move to where a new pass starts."""
        job = self.job
        if self.repeats:
            self.block.config._parts.refuse_if_renamed(self)
            terms = None if self.tells_seq_length else job.terms(self)
            # A plain sampler beside others may be for validation, so the watch asks once it is seen to train.
            if terms is not None and (self.run is not None or job.is_only_feed(self)):
                terms.refuse_fixed_seq_length()
        last, self._pass = self._pass, None
        if last is not None and last.jumps == self.jumps and self._has_validated(last):
            self._jump(last.start)
        self._begin(hands_steps=hands_steps)
        self.thread = threading.get_ident()
        self._pass = _Pass(self._place, self.jumps, self.tally, self._advances, hands_steps, job.steps_taken)

    def _has_validated(self, last: _Pass) -> bool:
        """Tell a pass that was cut short between two steps, after which the job trained on another feed."""
        if last.batches_of_others is None or self.is_driven:
            return False
        job = self.job
        return job.steps_taken > last.steps_taken and job.batches_of_others(self) > last.batches_of_others

    def receive(self, count: int) -> None:
        """Count batches as handed to the loop."""
        assert self._pass is not None
        self._pass.items += 1
        self._advances += 1
        self._advance(count)
        batches, epochs, epoch_batches = self.tally
        if self.is_done():
            epochs += 1
            epoch_batches += self.length()
        self.tally = Tally(batches + count, epochs, epoch_batches)
        if self.repeats and (self.is_done() or self._advances % _ADVANCES_BETWEEN_CHECKS == 0):
            self.job.refuse_idle_scheduler()

    def end_pass(self, *, is_complete: bool) -> None:
        """Note that the loop has left the pass. The garbage collector may call this, so it asks the engine nothing."""
        ended = self._pass
        if ended is None or not self.is_in_pass:
            return
        ended.is_open = False
        if not self.repeats:
            self._jump(ended.start)
        elif not self.is_driven:
            if not is_complete:
                self._note_early_end(ended)
            self.job.places[self._line] = self._place_to_leave()

    def _note_early_end(self, ended: _Pass) -> None:
        job = self.job
        if ended.items == 1 and job.allows_look(has_looked=self._has_looked):
            self._has_looked = True
            ended.look = (self._place, self.tally, self._advances)
            ended.batches_of_others = job.batches_of_others(self)
            self._put_back(ended, ended.start, ended.tally, ended.advances)
        elif ended.items > 1 and job.steps_taken == ended.steps_taken and not self.is_done():
            ended.batches_of_others = job.batches_of_others(self)

    def _put_back(self, ended: _Pass, place: Any, tally: Tally, advances: int) -> None:
        self._jump(place)
        self.tally = tally
        self._advances = advances
        ended.jumps = self.jumps

    def reconsider_look(self, steps_taken: int) -> None:
        """Count the batch of a look after all, if the loop takes one such pass for each step."""
        ended = self._pass
        if ended is None or ended.look is None or ended.jumps != self.jumps:
            return
        if steps_taken == 1 and self.job.batches_of_others(self) == ended.batches_of_others:
            self._put_back(ended, *ended.look)
        else:
            self._put_back(ended, ended.start, ended.tally, ended.advances)
        ended.batches_of_others = None

    def _warn(self, notes: Iterable[tuple[str, str]], stacklevel: int) -> None:
        """Give each kind of warning once, since a sampler that drops samples does so in every epoch."""
        for kind, text in notes:
            if kind not in self._warned:
                self._warned.add(kind)
                warnings.warn(text, stacklevel=stacklevel)

    def start_with_scheduler(self, step: int, *, is_first: bool) -> None:
        """Learn that a scheduler has been made or restored at a step."""
        if (is_first or step == 0) and self._has_taken_over and not self.tally.batches:
            self.rewind()  # The earlier loader came before the scheduler, and so did not train this job.

    def epochs_done(self) -> float:
        """Return the epochs that the loop has gone through, with their fraction."""
        return self.epoch + self.taken / self.length()

    def refuse_if_spent(self) -> None:
        """Refuse a feed that has started anew where its run has no step left."""

    @property
    @abc.abstractmethod
    def epoch(self) -> int:
        """The number of the current epoch."""

    @property
    @abc.abstractmethod
    def taken(self) -> int:
        """How many batches of the current epoch the loop has received, also before a resume."""

    @abc.abstractmethod
    def length(self) -> int:
        """Return the whole length of the current epoch."""

    @abc.abstractmethod
    def lengths_ahead(self, *, is_exact: bool = False) -> Iterator[int]:
        """Yield the batches left in the current epoch, and then the length of each later one, as if no run ended."""

    @abc.abstractmethod
    def epochs_left(self) -> range:
        """Return the numbers of the epochs that the run has left."""

    @abc.abstractmethod
    def count_steps(self, epochs: int, accumulate: int | None) -> int:
        """Return the number of optimizer steps in the first epochs."""

    @abc.abstractmethod
    def set_epoch(self, epoch: int) -> None:
        """Move to the start of an epoch, unless it is the current one."""

    @abc.abstractmethod
    def batches(self) -> Iterator[Indices]:
        """Yield each batch that the pass has left."""

    @abc.abstractmethod
    def is_done(self) -> bool:
        """Tell whether the pass has no batch left."""

    @abc.abstractmethod
    def step_length(self, accumulate: int | None) -> int:
        """Return the number of batches in the next step, whose first batch has been fetched. None asks the run."""

    @abc.abstractmethod
    def _begin(self, *, hands_steps: bool) -> None:
        """Get ready for a pass from the present place, or from the next epoch's start if one is finished."""

    @abc.abstractmethod
    def _place_to_leave(self) -> Any:
        """Return the place for `_place_after`, without asking the engine."""

    @abc.abstractmethod
    def _place_after(self, left: Any) -> Any:
        """Return where this feed goes on after one that it replaces, or None for the start."""

    @abc.abstractmethod
    def _advance(self, count: int) -> None: ...
