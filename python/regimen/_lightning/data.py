"""Hands a regimen loader to Lightning, one epoch at a time."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from lightning.fabric.utilities.data import _auto_add_worker_init_fn
from lightning.pytorch import Trainer
from lightning.pytorch.callbacks import BatchSizeFinder, LearningRateFinder
from lightning.pytorch.trainer.connectors.data_connector import _DataLoaderSource
from lightning.pytorch.utilities import CombinedLoader

from regimen._config import Config
from regimen._data import Mixture
from regimen._lightning.position import Position
from regimen.torch import DataLoader
from regimen.torch._mixture_feed import MixtureFeed

# What Lightning puts in place of a max_epochs that the user left out.
_DEFAULT_MAX_EPOCHS = 1000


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
            yield from islice(self._loader, self._left)

    def state_dict(self) -> dict[str, Any]:
        """Tell Lightning that the data can be resumed. The callback holds the state."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Do nothing, since the callback has restored the loader."""


class TrainingData(_DataLoaderSource):
    """Stands in for the trainer's source of training data, and lets other loaders through."""

    def __init__(self, trainer: Trainer, config: Config) -> None:
        source = trainer.fit_loop._data_source
        super().__init__(source.instance, source.name)
        self._trainer = trainer
        self._config = config
        self.loader: DataLoader | None = None
        self.resumed_at: Position | None = None

    @property
    def is_mixture(self) -> bool:
        """Whether the training loader draws from a mixture."""
        return self.loader is not None and isinstance(self.loader._block, Mixture)

    def dataloader(self) -> Any:
        """Return what Lightning is to iterate in its current epoch."""
        if self.loader is None:
            given = super().dataloader()
            if not isinstance(given, DataLoader):
                _refuse_combined(given)
                return given
            self._adopt(given)
            return self._epoch_of(given)
        return self._epoch_of(self.loader)

    def _adopt(self, loader: DataLoader) -> None:
        self.loader = loader
        trainer: Any = self._trainer  # Lightning sets these options from outside the Trainer's class.
        if loader._block.config is not self._config:
            raise ValueError(
                "the training loader was built from another config than the callback's, so checkpoints "
                "would not hold its place; give both the same Config object"
            )
        if not loader._repeats:
            raise ValueError("a loader with repeats=False is for evaluation; leave that out for training")
        if trainer.overfit_batches:
            raise ValueError(
                "overfit_batches needs the same batches in each epoch, and a regimen loader moves on; "
                "overfit with a torch.utils.data.DataLoader"
            )
        if any(isinstance(callback, (BatchSizeFinder, LearningRateFinder)) for callback in trainer.callbacks):
            raise ValueError(
                "Lightning's tuner would use up batches of the run; tune in a trainer of its own, "
                "with a torch.utils.data.DataLoader"
            )
        if self.is_mixture:
            self._limit_to_one_epoch()
        # Lightning reads the length only when it reloads, and epochs differ in length.
        trainer.reload_dataloaders_every_n_epochs = 1
        _auto_add_worker_init_fn(loader, trainer.global_rank)

    def _limit_to_one_epoch(self) -> None:
        fit_loop = self._trainer.fit_loop
        if fit_loop.max_epochs in (-1, _DEFAULT_MAX_EPOCHS):
            fit_loop.max_epochs = 1
        if fit_loop.max_epochs not in (0, 1):
            raise ValueError(
                f"max_epochs is {fit_loop.max_epochs}, but a mixture's whole run is one epoch to Lightning; "
                "pass max_epochs=1, and set the length in the config's run block"
            )

    def _epoch_of(self, loader: DataLoader) -> Epoch:
        epoch = self._trainer.current_epoch
        taken = 0
        # estimated_stepping_batches asks for the data while Lightning still believes it is in epoch 0.
        if self.resumed_at is not None and epoch <= self.resumed_at.epoch:
            epoch = self.resumed_at.epoch
            taken = self.resumed_at.batches
            if self.resumed_at.exhausted:
                # The loader has moved on already, and Lightning has only to validate and end the epoch.
                return Epoch(loader, taken, left=0)
        if isinstance(loader._feed, MixtureFeed):
            self._check_accumulation(loader._feed.accumulations())
        else:
            loader.set_epoch(epoch)
        if taken > 0 and loader._feed.taken == 0:
            raise ValueError(
                "the checkpoint was saved in mid-epoch, but has no state for this loader; "
                "keep the key path of its block, or pass the old key path to the loader as name"
            )
        return Epoch(loader, taken, left=len(loader) - loader._feed.taken)

    def _check_accumulation(self, counts: list[int]) -> None:
        accumulate = self._trainer.accumulate_grad_batches
        if len(counts) > 1:
            raise ValueError(
                f"the run's steps have between {min(counts)} and {max(counts)} microbatches on each rank, "
                "but Lightning accumulates a fixed number; keep the batch size fixed, or leave "
                "micro_batch_size out of the run so that each step is one microbatch"
            )
        for count in counts:
            if count != accumulate:
                raise ValueError(
                    f"each step of the run has {count} microbatches on each rank, but "
                    f"accumulate_grad_batches is {accumulate}; pass accumulate_grad_batches={count} to the "
                    "Trainer, or change the run's micro_batch_size"
                )


def _refuse_combined(given: Any) -> None:
    combined = given if isinstance(given, CombinedLoader) else CombinedLoader(given)
    if any(isinstance(loader, DataLoader) for loader in combined.flattened):
        raise ValueError(
            "a regimen loader cannot be combined with other training loaders, since Lightning would cycle "
            "or cut it; pass it alone, and draw from several datasets with a mixture"
        )
