"""The place of a loader in the epochs of a sampler."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from typing import Any

from regimen._errors import StateError
from regimen._prepared import Prepared, Start, Stretch

from ._ranks import ALONE, RankReader, Ranks


class EpochFeed:
    """The `Feed` of a sampler.

    An epoch that is finished stays in `_start` until a pass begins the next one. So looking
    at the next epoch's length, as only one rank may do, does not change the state.
    """

    def __init__(self, prepared: Prepared, ranks: RankReader, *, repeats: bool) -> None:
        self._prepared = prepared
        self._ranks = ranks
        self._repeats = repeats
        self._warned: set[str] = set()
        self._in_pass = False
        self.jumps = 0
        self._advances = 0
        self._move_to(Start(epoch=0))

    def _move_to(self, start: Start, stretch: Stretch | None = None) -> None:
        self._start = start
        self._stretch = stretch
        self._received = 0
        # A state that was saved after an epoch's last batch is at the end of that epoch.
        self._finished = start.state is not None and stretch is not None and stretch.left == 0
        self._stays_in_epoch = False
        self.jumps += 1

    def _describe(self, start: Start, ranks: Ranks) -> Stretch:
        return self._prepared.describe(start, *ranks, repeats=self._repeats)

    def _placed(self) -> Stretch:
        """Returns the batches from the start on, and lays them out anew if a process group has appeared."""
        if self._stretch is not None and (self._in_pass or self._was_finished_here()):
            return self._stretch
        ranks = self._ranks.read()
        if self._stretch is None or (self._stretch.rank, self._stretch.world_size) != ranks:
            self._stretch = self._describe(self._start, ranks)
            self._received = 0
        return self._stretch

    def _was_finished_here(self) -> bool:
        """Tells an epoch whose last batch this loader handed over from one that was restored at its end."""
        return self._finished and self._received > 0

    def _is_between_epochs(self) -> bool:
        return self._finished and not self._in_pass and not self._stays_in_epoch

    @property
    def epoch(self) -> int:
        return self._start.epoch + self._is_between_epochs()

    @property
    def taken(self) -> int:
        if self._is_between_epochs() or self._stretch is None:
            return 0
        return self._stretch.taken + self._received

    def length(self) -> int:
        if self._is_between_epochs():
            return self._describe(Start(self.epoch), self._ranks.read()).left
        stretch = self._placed()
        return stretch.taken + stretch.left

    def count_steps(self, epochs: int, accumulate: int) -> int:
        ranks = self._ranks.read()
        lengths = (self._describe(Start(epoch), ranks).left for epoch in range(epochs))
        return sum((length + accumulate - 1) // accumulate for length in lengths)

    def set_epoch(self, epoch: int) -> None:
        if epoch == self.epoch:
            return
        restored_at_end = self._finished and self._start.state is not None and not self._received
        if restored_at_end and epoch == self._start.epoch:
            # A loop that saved its own epoch with that epoch's last batch must not get the epoch again.
            self._stays_in_epoch = True
        else:
            self._move_to(Start(epoch))

    def begin_pass(self) -> None:
        self._in_pass = False
        if self._is_between_epochs():
            self._move_to(Start(self.epoch))
        self._received = 0
        stretch = self._placed()
        self._in_pass = True
        self._stays_in_epoch = False
        self._finished = self._repeats and stretch.left == 0
        if stretch.rank == 0:
            self._warn(stretch)

    def _warn(self, stretch: Stretch) -> None:
        """Gives each kind of warning once, since a sampler that drops samples does so in every epoch."""
        for kind, text in [*self._prepared.notes, *stretch.notes]:
            if kind not in self._warned:
                self._warned.add(kind)
                warnings.warn(text, stacklevel=_LEVEL_OF_LOOP)

    def end_pass(self) -> None:
        self._in_pass = False

    def batches(self) -> Iterator[list[int]]:
        return self._prepared.batches(self._placed(), self._received)

    def is_done(self) -> bool:
        return self._received == self._placed().left

    def step_length(self, accumulate: int) -> int:
        return min(accumulate, self._placed().left - self._received)

    def receive(self, count: int) -> None:
        self._advances += 1
        self._received += count
        # A loader for evaluation has no state, so it must give the same epoch before and after a resume.
        self._finished = self._repeats and self.is_done()

    def _save(self) -> Any:
        return self._save_later()()

    def _save_later(self) -> Callable[[], Any]:
        start = self._start
        received = self._received
        if start.state is not None and not received and not start.rebatch:
            return lambda: {"sampler": start.state}
        stretch = self._placed()
        return lambda: {"sampler": self._prepared.save(stretch, received)}

    def _prepare(self, saved: Any, *, rebatch: bool) -> Callable[[], None]:
        state = saved.get("sampler") if isinstance(saved, dict) else None
        if not state or not isinstance(state, str):
            raise StateError("the state is not that of a loader with a sampler")
        # Any ranks will do for the check, and the process group may not exist yet.
        stretch = self._describe(Start(0, state, rebatch), self._ranks.known() or ALONE)
        return lambda: self._move_to(Start(stretch.epoch, state, rebatch), stretch)

    def from_adapter(self, state: dict[str, Any]) -> Any:
        """Returns the state of a copied `regimen_torch.BatchSampler` as `_save` would have given it."""
        return {"sampler": self._prepared.from_adapter(state)}


# The frames from `_warn` up to the user's loop: `begin_pass`, `Pass._begin` and `Pass.__next__`.
_LEVEL_OF_LOOP = 5
