"""Comes between a trainer and its loaders. It hands a regimen loader to Lightning one epoch at a time."""

import itertools
from collections.abc import Iterator
from typing import Any

import torch.utils.data

from regimen._attributes import temporarily
from regimen._config import Config
from regimen._job.terms import OtherLoader, Supply
from regimen.torch import DataLoader
from regimen.torch._step_feed import OnePassFeed, StepFeed

from .packages import has_callback, member
from .position import Position, batch_progress_at
from .settings import Settings


class Epoch:
    """The rest of one epoch. It is no torch loader, so Lightning neither rebuilds nor reshards it."""

    def __init__(self, loader: DataLoader, taken: int, left: int) -> None:
        self._loader = loader
        self._taken = taken
        self._left = left

    @property
    def dataset(self) -> Any:
        """The loader's dataset, for code that reads `trainer.train_dataloader.dataset`."""
        return self._loader.dataset

    def __len__(self) -> int:
        return self._taken + self._left

    def __iter__(self) -> Iterator[Any]:
        # Lightning makes iterators that it never reads. As a generator, this starts no workers for them.
        if self._left > 0:
            yield from itertools.islice(self._loader, self._left)

    def state_dict(self) -> dict[str, Any]:
        """Tell Lightning that the data can be resumed. The callback holds the state."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Do nothing, since the callback has restored the loader."""


class Source:
    """Stands in for the source that one of Lightning's loops gets its loaders from."""

    def __init__(self, trainer: Any, loop: Any, config: Config) -> None:
        # Lightning's loops are private, and it sets the Trainer's options from outside that class.
        self._trainer = trainer
        self._loop = loop
        self._config = config
        self.instance = loop._data_source.instance
        self.name = loop._data_source.name
        loop._data_source = self

    def _original(self) -> Any:
        kind = member(self._trainer, "trainer.connectors.data_connector", "_DataLoaderSource")
        return kind(self.instance, self.name)

    def is_defined(self) -> bool:
        return bool(self._original().is_defined())

    def is_module(self) -> bool:
        return bool(self._original().is_module())

    def step_aside(self) -> None:
        self._loop._data_source = self._original()

    def _combined(self, given: Any) -> Any:
        kind = member(self._trainer, "utilities", "CombinedLoader")
        return given if isinstance(given, kind) else kind(given, "sequential")

    def _tell_ranks(self, loader: DataLoader) -> None:
        # With tensor parallelism, the processes of one group are one rank.
        if ranks := self._trainer.distributed_sampler_kwargs:
            loader._feed.ranks.take_from_framework(ranks["rank"], ranks["num_replicas"])


class ValidationData(Source):
    """Gives Lightning a copy of each regimen loader that validates or tests, with no state and no repeats."""

    def __init__(
        self, trainer: Any, loop: Any, config: Config, training: "TrainingData | None" = None
    ) -> None:
        super().__init__(trainer, loop, config)
        self._training = training
        if self.instance is not None and not self.is_module():
            self._leave_out(self._combined(self.instance).flattened)

    def _leave_out(self, loaders: list[Any]) -> None:
        """Take loaders out of their config's state, unless the job trains on them too."""
        trained = () if self._training is None else (self._training.loader, self._training.instance)
        for loader in loaders:
            if isinstance(loader, DataLoader) and not any(loader is each for each in trained):
                loader._feed.block.config._parts.detach(loader._key, loader._feed)

    def dataloader(self) -> Any:
        with temporarily(self._config._parts, takes_loaders=False):
            given = self._original().dataloader()
        combined = self._combined(given)
        if not any(isinstance(loader, DataLoader) for loader in combined.flattened):
            return given
        self._leave_out(combined.flattened)
        copies = type(combined)(combined.iterables, combined._mode)
        copies.flattened = [
            self._copy(each) if isinstance(each, DataLoader) else each for each in combined.flattened
        ]
        return copies

    def _copy(self, loader: DataLoader) -> DataLoader:
        self._tell_ranks(loader)
        return loader._for_validation()


class TrainingData(Source):
    """Gives Lightning the epochs of a regimen loader, and lets other loaders through.

    An epoch of Lightning's goes on from wherever the loader stands, up to the end of the loader's own epoch.
    """

    def __init__(self, trainer: Any, config: Config, settings: Settings) -> None:
        super().__init__(trainer, trainer.fit_loop, config)
        self.settings = settings
        self.loader: DataLoader | None = None
        self.resumed_at: Position | None = None
        self._has_started = False

    def step_aside(self) -> None:
        super().step_aside()
        self.settings.give_back()

    def keeps_epoch_open(self) -> bool:
        """Tell whether a run of one pass is over. Its last epoch stays open, so that the run can be made longer."""
        feed = None if self.loader is None else self.loader._feed
        return isinstance(feed, OnePassFeed) and feed.is_at_runs_end()

    def dataloader(self) -> Any:
        """Return what Lightning is to iterate in its current epoch."""
        if self.loader is None:
            given = self._original().dataloader()
            if not isinstance(given, DataLoader):
                self._refuse_combined(given)
                if not self._has_started:
                    self.settings.fill(self._other_supply(given))
                return given
            self._adopt(given)
        assert self.loader is not None
        self.loader._end_pass()  # Lightning never asks for a batch past an epoch's length.
        feed = self.loader._feed
        if not self._has_started:
            if self._trainer.optimizers:  # Before that, the scheduler may yet start anew too.
                feed.refuse_if_spent()
            self.settings.fill(feed)
            self._follow_accumulation()
            self.settings.fill_epochs(self._place()[0], self._lengths())
        taken = self._place()[1]
        left = int(next(self._lengths()))
        if isinstance(feed, StepFeed):
            left = min(left, feed.length() - feed.taken)
        is_cut = taken + left < feed.length() or isinstance(feed, StepFeed) and feed.epoch > 0
        self.settings.begin_epoch(taken + left, is_cut=is_cut)
        if not self._has_started:
            self.settings.cover_estimate(taken + left)
        return Epoch(self.loader, taken, left)

    def start(self) -> None:
        """Check the job, now that its schedulers and its place are known."""
        self._has_started = True
        supply = self.supply()
        self.settings.fill(supply)
        self.settings.fill_epochs(self._place()[0], self._lengths())
        self.settings.check(supply, self._place()[0], self._lengths())
        self.settings.stop_at_runs_end(supply)

    def supply(self) -> Supply:
        if self.loader is not None:
            return self.loader._feed
        given = self._trainer.train_dataloader
        is_sized = isinstance(given, torch.utils.data.DataLoader)
        is_endless = self._trainer.num_training_batches == float("inf")
        return self._other_supply(given, len(given) if is_sized and not is_endless else 0)

    def _other_supply(self, given: Any, length: int = 0) -> OtherLoader:
        ranks = self._trainer.distributed_sampler_kwargs or {"num_replicas": 1}
        if not isinstance(given, torch.utils.data.DataLoader):
            return OtherLoader(0, 0, ranks["num_replicas"], 0)
        is_indexed = not isinstance(given.dataset, torch.utils.data.IterableDataset)
        samples = len(given.dataset) if is_indexed and hasattr(given.dataset, "__len__") else 0
        return OtherLoader(given.batch_size or 0, samples, ranks["num_replicas"], length)

    def _adopt(self, loader: DataLoader) -> None:
        trainer = self._trainer
        feed = loader._feed
        if feed.block.config is not self._config:
            raise ValueError(
                "the training loader was built from another config than the callback's, so checkpoints "
                "would not hold its place; give both the same Config object"
            )
        if not feed.repeats:
            raise ValueError("a loader with repeats=False is for evaluation; leave that out for training")
        if trainer.overfit_batches:
            raise ValueError(
                "overfit_batches needs the same batches in each epoch, and a regimen loader moves on; "
                "overfit with a torch.utils.data.DataLoader"
            )
        if has_callback(trainer, "BatchSizeFinder", "LearningRateFinder"):
            raise ValueError(
                "Lightning's tuner would use up batches of the run; tune in a trainer of its own, "
                "with a torch.utils.data.DataLoader"
            )
        self.loader = loader
        self._tell_ranks(loader)
        loader._attach()  # The sanity check may have taken it for a loader that only validates.
        if self.settings.resumed_step is not None:
            self._config._parts.refuse_if_renamed(feed, needs_state=True)
        elif not feed.is_driven:
            feed.rewind()
        feed.is_driven = True
        # Lightning reads the length only when it reloads, and epochs differ in length.
        trainer.reload_dataloaders_every_n_epochs = 1
        add_seeding = member(trainer, "trainer.connectors.data_connector", "_auto_add_worker_init_fn")
        add_seeding(loader, trainer.global_rank)

    def _follow_accumulation(self) -> None:
        """Count a resumed epoch's batches under the present accumulation, which is known only with the loader."""
        if self.resumed_at is not None:
            self.resumed_at = self.resumed_at.accumulating(self._trainer.accumulate_grad_batches)
            progress = self._trainer.fit_loop.epoch_loop.batch_progress
            progress.load_state_dict(batch_progress_at(self.resumed_at))

    def _resumed_epoch(self) -> Position | None:
        # estimated_stepping_batches asks for the data while Lightning still believes it is in epoch 0.
        is_in_it = self.resumed_at is not None and self._trainer.current_epoch <= self.resumed_at.epoch
        return self.resumed_at if is_in_it else None

    def _place(self) -> tuple[int, int]:
        """Return Lightning's epoch, and the batches that it had before this process."""
        if position := self._resumed_epoch():
            return position.epoch, position.batches
        return self._trainer.current_epoch, 0

    def _lengths(self) -> Iterator[float]:
        """Yield the batches that Lightning's epoch has left, and then those of each later one."""
        trainer = self._trainer
        if self.loader is None:
            progress = (
                trainer.fit_loop.epoch_loop.batch_progress.current.ready if trainer.fit_loop.restarting else 0
            )
            yield max(0, trainer.num_training_batches - progress)
            yield from itertools.repeat(trainer.num_training_batches)
            return
        feed = self.loader._feed
        position = self._resumed_epoch()
        taken = position.batches if position else 0
        limit = self.settings.epoch_limit(feed.length())
        if position and (position.exhausted or taken >= limit):
            # The loader has moved on already, and Lightning has only to validate and end the epoch.
            yield 0
            taken = 0
        for left in feed.lengths_ahead():
            while left > limit - taken:
                yield limit - taken
                left -= int(limit - taken)
                taken = 0
            yield left
            taken = 0

    def _refuse_combined(self, given: Any) -> None:
        if any(isinstance(loader, DataLoader) for loader in self._combined(given).flattened):
            raise ValueError(
                "a regimen loader cannot be combined with other training loaders, since Lightning would cycle "
                "or cut it; pass it alone, and draw from several datasets with a mixture"
            )
