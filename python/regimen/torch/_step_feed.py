"""The place of a loader whose run decides what each step is: that of a mixture, or of a sampled run."""

from __future__ import annotations

import abc
import itertools
import json
import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from regimen._errors import StateError, record_of
from regimen._job.ranks import RankReader, Ranks
from regimen._job.terms import RunFacts
from regimen._objects import Built
from regimen._parts import Leeway
from regimen._run import Run

from ._feed import Feed, Indices


class _Place(NamedTuple):
    step: int
    received: int = 0
    """The batches of that step which the loop has received. The state leaves them out."""
    taken: int = 0
    """The batches of a mixture's earlier steps."""


class StepFeed(Feed):
    """A feed whose place is a step of its run. So it is the same on any number of ranks, and resuming is a seek."""

    run: RunFacts
    _place: _Place
    _first_place = _Place(step=0)

    def __init__(self, block: Built, ranks: RankReader) -> None:
        super().__init__(block, ranks, repeats=True)
        described = block._call("steps.describe")
        self.run = record_of(RunFacts, described["run"])
        self.batch_size = described["batch_size"]
        self.seed = described["seed"]
        self._has_one_source = len(described["sources"] or ()) <= 1
        self._pass_end = 0
        self._fetched_step_lengths: deque[int] = deque()
        # Set while a feed that has started anew has handed nothing over.
        self._waits_for_scheduler = False

    @property
    def step(self) -> int:
        return self._place.step

    def is_at_runs_end(self) -> bool:
        return self.step >= self.run.steps

    def is_at_epochs_end(self) -> bool:
        return self.is_done()

    def is_done(self) -> bool:
        return self.step >= self._pass_end

    def start_with_scheduler(self, step: int, *, is_first: bool) -> None:
        super().start_with_scheduler(step, is_first=is_first)
        if self._waits_for_scheduler:
            self._settle_at(_Place(step))
        elif is_first and self.tally.batches and not self.is_in_pass and step == self._restored.step:
            self.rewind()  # A pass for the data's mean, say, must not use up steps of the run.

    def _place_to_leave(self) -> _Place:
        return self._place

    def _place_after(self, left: _Place) -> _Place | None:
        return left if left.step < self.run.steps else None

    def refuse_if_spent(self) -> None:
        if self._waits_for_scheduler and self.is_at_runs_end():
            raise StateError(
                f"the loader {self.name!r} starts anew at the scheduler's step {self.step}, but its run has only "
                f"{self.run.steps} steps, so the job would train nothing; make the run longer, or start the schedule "
                "again too, by naming the scheduler in fresh and leaving out reschedule"
            )

    def _begin(self, *, hands_steps: bool) -> None:
        self.ranks.read()
        self.refuse_if_spent()
        if self.repeats and not self.is_at_runs_end():
            self.job.refuse_if_apart(self, self.run, self.step)
        if hands_steps:
            self._place = self._place._replace(received=0)
        self._pass_end = self._end_of_pass()

    def batches(self) -> Iterator[Indices]:
        ranks = self.ranks.read()
        lengths = self._fetched_step_lengths = deque()
        step, received, _ = self._place
        while step < self._pass_end:
            for batches in self._fetch(step, ranks):
                lengths.append(len(batches))
                yield from batches[received:]
                received = 0
                step += 1

    def step_length(self, accumulate: int | None) -> int:
        return self._fetched_step_lengths[0] - self._place.received

    def _advance(self, count: int) -> None:
        self._waits_for_scheduler = False
        step, received, taken = self._place
        if received + count == self._fetched_step_lengths[0]:
            self._place = _Place(step + 1, 0, taken + self._fetched_step_lengths.popleft())
        else:
            self._place = _Place(step, received + count, taken)

    def _restore(self, place: _Place) -> None:
        self._waits_for_scheduler = False
        self._settle_at(place)

    def _start_afresh(self, saved: Any) -> None:
        step = self.job.step
        if step is None:  # Only the old loader has counted the steps.
            cursor = saved and (saved.get("run") or saved.get("mixture"))
            step = json.loads(cursor)["step"] if cursor else 0
        self._settle_at(_Place(step))
        self._waits_for_scheduler = True

    def _indices_of(self, steps: list[list[dict[str, Any]]]) -> list[list[Indices]]:
        return [[(self._keys_of(draws), draws["seq_length"]) for draws in each] for each in steps]

    def _keys_of(self, draws: dict[str, Any]) -> list[Any]:
        indices: list[Any] = draws["indices"]
        return indices if self._has_one_source else list(zip(draws["sources"], indices, strict=True))

    @abc.abstractmethod
    def _end_of_pass(self) -> int:
        """Return the step before which a pass from the present place ends."""

    @abc.abstractmethod
    def _fetch(self, step: int, ranks: Ranks) -> list[list[Indices]]:
        """Return the batches of some steps of the pass, from one on."""


class OnePassFeed(StepFeed):
    """A feed whose data has no epochs, so that its whole run is one pass."""

    kind: str
    """What messages call the data."""

    @property
    def epoch(self) -> int:
        return 0

    def epoch_lengths(self) -> Iterator[int]:
        yield self.length()

    def lengths_ahead(self, *, is_exact: bool = False) -> Iterator[int]:
        yield self.length() - self.taken

    def epochs_left(self) -> range:
        self.refuse_if_spent()
        return range(0 if self.is_at_runs_end() else 1)

    def count_steps(self, epochs: int, accumulate: int | None) -> int:
        if epochs != 1:
            raise ValueError(f"{self.kind}'s run is one pass, so epochs must be 1, but is {epochs}")
        return self.run.steps

    def set_epoch(self, epoch: int) -> None:
        """Change nothing. Frameworks call it on every loader, but a stream has no epochs."""

    def _end_of_pass(self) -> int:
        return self.run.steps


class MixtureFeed(OnePassFeed):
    """The feed of a mixture. A batch is a microbatch."""

    kind = "a mixture"

    @property
    def taken(self) -> int:
        return self._place.taken + self._place.received

    def length(self) -> int:
        left: int = self.block._call("mixture.count", step=self.step, world_size=self.world_size)
        return self._place.taken + left

    def splits(self, first: int, end: int) -> list[dict[str, int]]:
        """Return each way in which some of these steps are split, with the `count` and the `size` of the microbatches."""
        return list(self.block._call("mixture.splits", step=first, end=end, world_size=self.world_size))

    def own_accumulations(self, first: int, end: int) -> set[int]:
        return {split["count"] for split in self.splits(first, end)}

    def _fetch(self, step: int, ranks: Ranks) -> list[list[Indices]]:
        return self._indices_of(self.block._call("mixture.steps", step=step, **ranks._asdict()))

    def _save_later(self) -> Callable[[], Any]:
        step, _, taken = self._place
        return lambda: {"mixture": self.block._call("steps.save", step=step), "microbatches": taken}

    def _prepare(self, saved: Any, leeway: Leeway) -> Callable[[], None]:
        match saved:
            case {"mixture": str(state), "microbatches": int(taken)} if taken >= 0:
                step = self.block._call("steps.restore", state=state)
                return lambda: self._restore(_Place(step, taken=taken))
        raise StateError("the state is not that of a loader with a mixture")


class RunFeed(StepFeed):
    """The feed of a sampled run, whose steps all have the same number of batches."""

    block: Run

    @property
    def accumulation(self) -> int:
        ranks = self.ranks.read()
        if self.run.batches_per_step % ranks.world_size:
            self._fetch(0, ranks)  # The engine words the error, with the numbers of ranks that work.
        return self.run.batches_per_step // ranks.world_size

    def own_accumulations(self, first: int, end: int) -> set[int]:
        return {self.accumulation}

    def _fetch(self, step: int, ranks: Ranks) -> list[list[Indices]]:
        wants_notes = ranks.rank == 0 and step == self.step
        reply = self.block._call(
            "sampled.steps", step=step, end=self._pass_end, wants_notes=wants_notes, **ranks._asdict()
        )
        self._warn(reply["notes"], stacklevel=2)
        return self._indices_of(reply["steps"])

    def _save_later(self) -> Callable[[], Any]:
        step = self.step
        return lambda: {"run": self.block._call("steps.save", step=step)}

    def _prepare(self, saved: Any, leeway: Leeway) -> Callable[[], None]:
        state = saved.get("run") if isinstance(saved, dict) else None
        if not isinstance(state, str):
            raise StateError("the state is not that of a loader with a sampled run")
        try:
            step = self.block._call("steps.restore", state=state)
        except StateError as error:
            raise StateError(
                f"{error}. Other data or batches make another run, so rebatch=True cannot go on with this one. To go on "
                "with the new run from the scheduler's step, as after running out of memory with a smaller budget and "
                f"more batches_per_step, pass fresh=[{self.name!r}] and reschedule=True"
            ) from None
        return lambda: self._restore(_Place(step))


class WeightedFeed(OnePassFeed, RunFeed):
    """The feed of a sampled run over a blend.v1 or a weighted.v1."""

    kind = "a weighted dataset"

    @property
    def taken(self) -> int:
        return self.step * self.accumulation + self._place.received

    def length(self) -> int:
        return max(self.run.steps, self.step) * self.accumulation


class SampledFeed(RunFeed):
    """The feed of a sampled run over plain data. A pass is over one epoch, and the last epoch ends with the run."""

    def __init__(self, run: Run, ranks: RankReader) -> None:
        super().__init__(run, ranks)
        self.samples = self.run.epoch_samples
        self._epochs = math.ceil(run.epochs)
        # The number of the epoch that was last looked up, and its steps as if the run did not end.
        self._known_epoch = (0, range(0))
        # Set if the next pass is over what is left of a finished epoch, which is nothing.
        self._stays_in_epoch = False

    def _steps_of(self, epoch: int) -> range:
        return range(self.block.step_at(epochs=epoch), self.block.step_at(epochs=epoch + 1))

    def _current(self) -> tuple[int, range]:
        """Return the current epoch with its steps. It moves on when the loop leaves a finished pass."""
        step = self.step
        if self._stays_in_epoch or self.is_in_pass and self.is_done() and step:
            step -= 1
        if step >= self.run.steps:
            return self._epochs, range(step, step)
        if step not in self._known_epoch[1]:
            (epochs,) = self.block._call("run.epochs", start=step, count=1)
            self._known_epoch = (int(epochs), self._steps_of(int(epochs)))
        return self._known_epoch

    @property
    def epoch(self) -> int:
        return self._current()[0]

    @property
    def taken(self) -> int:
        return (self.step - self._current()[1].start) * self.accumulation + self._place.received

    def length(self) -> int:
        steps = self._current()[1]
        return max(0, min(steps.stop, self.run.steps) - steps.start) * self.accumulation

    def _lengths_from(self, first: int) -> Iterator[int]:
        for epoch in itertools.count(first):
            yield len(self._steps_of(min(epoch, self._epochs - 1))) * self.accumulation

    def epoch_lengths(self) -> Iterator[int]:
        return self._lengths_from(0)

    def lengths_ahead(self, *, is_exact: bool = False) -> Iterator[int]:
        epoch, steps = self._current()
        yield len(steps) * self.accumulation - self.taken
        yield from self._lengths_from(epoch + 1)

    def epochs_left(self) -> range:
        self.refuse_if_spent()
        return range(self.epoch, self._epochs)

    def epochs_done(self) -> float:
        return self.block.epochs_at(self.step)

    def count_steps(self, epochs: int, accumulate: int | None) -> int:
        return self.run.steps if epochs >= self._epochs else self.block.step_at(epochs=epochs)

    def set_epoch(self, epoch: int) -> None:
        if epoch == self.epoch:
            return
        if epoch == self.epoch - 1 and self._place is self._restored and not self.taken:
            # A loop that saved its own epoch with that epoch's last step must not get the epoch again.
            self._stays_in_epoch = True
        else:
            self._jump(_Place(self.count_steps(epoch, None)))

    def _jump(self, place: Any) -> None:
        self._stays_in_epoch = False
        super()._jump(place)

    def _end_of_pass(self) -> int:
        end = min(self._current()[1].stop, self.run.steps)
        self._stays_in_epoch = False
        return end
