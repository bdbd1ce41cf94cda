"""The place of a loader in the stream of a mixture."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from regimen._data import Mixture
from regimen._errors import StateError

from ._ranks import RankReader, Ranks


class MixtureFeed:
    """The `Feed` of a mixture, whose whole run is one pass. A batch is a microbatch."""

    epoch = 0

    def __init__(self, mixture: Mixture, ranks: RankReader) -> None:
        self._mixture = mixture
        self._ranks = ranks
        self._has_one_source = len(mixture.sources) == 1
        self._end = mixture.steps
        self.jumps = 0
        self._advances = 0
        self._move_to(step=0, taken=0)

    def _move_to(self, step: int, taken: int) -> None:
        self._step = step
        self._taken_before_step = taken
        self._received_in_step = 0
        self._fetched_step_lengths: deque[int] = deque()
        self._length_on: dict[Ranks, int] = {}
        self.jumps += 1

    def _call(self, method: str, **params: Any) -> Any:
        return self._mixture.config._call(method, path=self._mixture.path, **params)

    @property
    def taken(self) -> int:
        return self._taken_before_step + self._received_in_step

    def length(self) -> int:
        ranks = self._ranks.read()
        if ranks not in self._length_on:
            left = self._call("mixture.count", step=self._step, world_size=ranks.world_size)
            self._length_on[ranks] = self._taken_before_step + left
        return self._length_on[ranks]

    def accumulations(self) -> list[int]:
        """Returns each number of microbatches that this rank has in some step that is left."""
        world_size = self._ranks.read().world_size
        return list(self._call("mixture.accumulations", step=self._step, world_size=world_size))

    def count_steps(self, epochs: int, accumulate: int) -> int:
        if epochs != 1:
            raise ValueError(f"a mixture's run is one pass, so epochs must be 1, but is {epochs}")
        return self._end

    def set_epoch(self, epoch: int) -> None:
        """Changes nothing. Frameworks call it on every loader, but a stream has no epochs."""

    def begin_pass(self) -> None:
        self._ranks.read()
        self._received_in_step = 0

    def end_pass(self) -> None:
        """Changes nothing, because the next pass goes on from the last whole step."""

    def batches(self) -> Iterator[list[Any]]:
        rank, world_size = self._ranks.read()
        lengths = self._fetched_step_lengths = deque()
        step = self._step
        already_received = self._received_in_step
        while step < self._end:
            for microbatches in self._call("mixture.steps", step=step, rank=rank, world_size=world_size):
                lengths.append(len(microbatches))
                for draws in microbatches[already_received:]:
                    indices = draws["indices"]
                    yield (
                        indices if self._has_one_source else list(zip(draws["sources"], indices, strict=True))
                    )
                already_received = 0
                step += 1

    def samples_before(self, step: int) -> int:
        """Returns how many samples the steps before this one consume, over all ranks."""
        return int(self._call("mixture.samples", step=step))

    def is_done(self) -> bool:
        return self._step >= self._end

    def step_length(self, accumulate: int) -> int:
        return self._fetched_step_lengths[0] - self._received_in_step

    def receive(self, count: int) -> None:
        self._advances += 1
        self._received_in_step += count
        if self._received_in_step == self._fetched_step_lengths[0]:
            self._taken_before_step += self._fetched_step_lengths.popleft()
            self._received_in_step = 0
            self._step += 1

    def _save(self) -> Any:
        return self._save_later()()

    def _save_later(self) -> Callable[[], Any]:
        step = self._step
        taken = self._taken_before_step
        return lambda: {"mixture": self._call("mixture.save", step=step), "microbatches": taken}

    def _prepare(self, saved: Any, *, rebatch: bool) -> Callable[[], None]:
        match saved:
            case {"mixture": str(state), "microbatches": int(taken)} if taken >= 0:
                step = self._call("mixture.restore", state=state)
                return lambda: self._move_to(step, taken)
        raise StateError("the state is not that of a loader with a mixture")
