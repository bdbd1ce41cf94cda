"""Training with Lightning: add `Callback` to the trainer, and use `regimen.torch` as anywhere else.

trainer = lightning.Trainer(callbacks=[regimen.lightning.Callback(config, monitor="val_loss")])
trainer.fit(model, regimen.torch.DataLoader(dataset, config.build("sampler")), ckpt_path="last")
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import torch
from lightning.pytorch import Callback as _LightningCallback
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.trainer.connectors.data_connector import _DataLoaderSource
from lightning.pytorch.trainer.states import TrainerFn

from regimen._config import Config
from regimen._lightning.data import TrainingData
from regimen._lightning.position import Position, rewrite_progress
from regimen._state import pack, unpack
from regimen.torch import LRScheduler

__all__ = ["Callback"]

# The keys that the callback adds to a checkpoint.
_CONFIG_KEY = "regimen"
_POSITION_KEY = "regimen_lightning"


@dataclass(frozen=True)
class _Snapshot:
    """What a checkpoint stores. The position is None when the training loader is not regimen's."""

    global_step: int
    config_state: Callable[[], dict[str, Any]]
    position: Position | None
    scored_step: int | None


class Callback(_LightningCallback):
    """Makes a fit follow a config's loader and schedules, and resume them from Lightning's checkpoints.

    `config` is the config that the loader and the schedulers are built from. `monitor` names a logged
    metric: after each validation, its mean over the ranks is the score for the schedules' plateaus.
    `rebatch` lets a fit resume with other sampler parameters, as in `Config.load_state_dict`.
    """

    def __init__(self, config: Config, *, monitor: str | None = None, rebatch: bool = False) -> None:
        if not isinstance(config, Config):
            raise TypeError(f"config must be what regimen.load returns, not {type(config).__name__}")
        self._config = config
        self._monitor = monitor
        self._rebatch = rebatch
        self._data: TrainingData | None = None
        # The last place between steps. A checkpoint in mid-step has no gradients, so it resumes from here.
        self._snapshot: _Snapshot | None = None
        # The state of the config's plateaus, and the generation of the config for which it holds.
        self._blocks: tuple[int, str] | None = None
        self._just_resumed = False
        self._validation_counts = False
        self._scored_step: int | None = None

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        """Come between the trainer and its training loader."""
        if stage != TrainerFn.FITTING:
            return
        if sum(isinstance(callback, Callback) for callback in trainer.callbacks) > 1:  # type: ignore[attr-defined]
            raise ValueError("the trainer has more than one regimen.lightning.Callback; keep one")
        self._snapshot = None
        self._blocks = None
        self._scored_step = None
        self._data = TrainingData(trainer, self._config)
        trainer.fit_loop._data_source = self._data

    def teardown(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        """Give the trainer its own source of data back."""
        source = trainer.fit_loop._data_source
        trainer.fit_loop._data_source = _DataLoaderSource(source.instance, source.name)

    def __getstate__(self) -> dict[str, Any]:
        # A snapshot holds a function, which cannot be pickled. Each fit takes its own snapshots.
        return {**self.__dict__, "_snapshot": None}

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Have Lightning step regimen's schedulers with the optimizer."""
        for entry in trainer.lr_scheduler_configs:
            if not isinstance(entry.scheduler, LRScheduler):
                continue
            if entry.frequency != 1 or entry.reduce_on_plateau or entry.monitor is not None:
                raise ValueError(
                    "a regimen scheduler moves at every optimizer step and gets its scores from the "
                    'callback; leave "frequency", "reduce_on_plateau" and "monitor" out of '
                    "configure_optimizers, and pass monitor to regimen.lightning.Callback"
                )
            entry.interval = "step"
        if self._monitor is not None and not _schedulers(trainer):
            raise ValueError(
                f"monitor is {self._monitor!r}, but no scheduler would get its scores; "
                "return a regimen.torch.LRScheduler from configure_optimizers"
            )
        if self._has_loader():
            # estimated_stepping_batches has measured the loader, before the epoch was restored.
            trainer.fit_loop._combined_loader = None

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Take the first snapshot, or finish restoring one."""
        if self._snapshot is not None:
            # Lightning has since restored the schedulers, to a state that may be later than the snapshot.
            self._config.load_state_dict(self._snapshot.config_state(), rebatch=self._rebatch)
            return
        if trainer.global_step > 0:
            raise ValueError(
                "this trainer has trained before, and a second fit would start the schedules again; "
                "save a checkpoint, and pass it to fit as ckpt_path"
            )
        self._take_snapshot(trainer, self._position(trainer, validated=True))

    def on_train_batch_start(
        self, trainer: Trainer, pl_module: LightningModule, batch: Any, batch_idx: int
    ) -> None:
        """Correct the step that loggers see, which Lightning can count twice when it resumes."""
        if self._just_resumed and pl_module.automatic_optimization:
            trainer.fit_loop.epoch_loop._batches_that_stepped = trainer.global_step
        self._just_resumed = False

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        """Take a snapshot if the batch ended a step."""
        self._snapshot_new_step(trainer)

    def on_validation_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Decide whether this validation gives a score."""
        in_training = trainer.state.fn == TrainerFn.FITTING and not trainer.sanity_checking
        # A validation among the batches of the first step sees the untrained model.
        self._validation_counts = in_training and trainer.global_step > 0 and _validation_is_due(trainer)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Give the monitored metric to the schedulers."""
        if not self._validation_counts:
            return
        # A step takes one score. Validations between its batches see the same weights again.
        if self._monitor is not None and self._scored_step != trainer.global_step:
            self._scored_step = trainer.global_step
            score = _mean_over_ranks(trainer, self._monitor)
            for scheduler in _schedulers(trainer):
                scheduler.observe(score)
        # A validation in mid-step runs again after a resume, so its score must stay out of the snapshot.
        if not trainer.fit_loop._should_accumulate():
            self._take_snapshot(trainer, self._position(trainer, validated=True))

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Move the snapshot to the next epoch, unless Lightning calls this because it stops early."""
        position = self._position(trainer, validated=True)
        if position is not None and position.exhausted:
            self._take_snapshot(trainer, position.next_epoch())

    def on_save_checkpoint(
        self, trainer: Trainer, pl_module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        """Add the snapshot to a checkpoint."""
        # A callback that comes before this one may save before this one has seen the step.
        snapshot = self._snapshot_new_step(trainer)
        position = None if snapshot.position is None else asdict(snapshot.position)
        checkpoint[_CONFIG_KEY] = snapshot.config_state()
        checkpoint[_POSITION_KEY] = pack({"position": position, "scored_step": snapshot.scored_step})

    def on_load_checkpoint(
        self, trainer: Trainer, pl_module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        """Restore the config's state, and tell Lightning where to go on."""
        if trainer.state.fn != TrainerFn.FITTING or self._data is None:
            return
        if _POSITION_KEY not in checkpoint:
            raise ValueError(
                "the checkpoint was saved without regimen.lightning.Callback, so its place in the run is "
                "unknown; to start a new run from its weights, use load_from_checkpoint and no ckpt_path"
            )
        saved = unpack(checkpoint[_POSITION_KEY])
        self._config.load_state_dict(checkpoint[_CONFIG_KEY], rebatch=self._rebatch)
        position = None
        if saved["position"] is not None:
            position = Position.restored(saved["position"]).accumulating(trainer.accumulate_grad_batches)
            rewrite_progress(checkpoint["loops"]["fit_loop"], position)
        self._data.resumed_at = position
        self._scored_step = saved["scored_step"]
        config_state = checkpoint[_CONFIG_KEY]
        self._snapshot = _Snapshot(
            checkpoint["global_step"], lambda: config_state, position, self._scored_step
        )
        self._just_resumed = True

    def _has_loader(self) -> bool:
        return self._data is not None and self._data.loader is not None

    def _snapshot_new_step(self, trainer: Trainer) -> _Snapshot:
        if self._snapshot is not None and self._snapshot.global_step == trainer.global_step:
            return self._snapshot
        return self._take_snapshot(trainer, self._position(trainer, validated=trainer.global_step == 0))

    def _take_snapshot(self, trainer: Trainer, position: Position | None) -> _Snapshot:
        if self._blocks is None or self._blocks[0] != self._config._generation:
            self._blocks = (self._config._generation, self._config._call("save"))
        state = self._config._save_later(self._blocks[1])
        self._snapshot = _Snapshot(trainer.global_step, state, position, self._scored_step)
        return self._snapshot

    def _position(self, trainer: Trainer, *, validated: bool) -> Position | None:
        if self._data is None or self._data.loader is None:
            return None
        progress = trainer.fit_loop.epoch_loop.batch_progress
        position = Position(
            # The count of processed epochs has risen already when on_train_epoch_end is called.
            epoch=trainer.fit_loop.epoch_progress.current.completed,
            batches=progress.current.ready,
            total_batches=progress.total.ready,
            accumulate=trainer.accumulate_grad_batches,
            exhausted=progress.is_last_batch,
            validated=validated,
        )
        if self._data.is_mixture:
            # A mixture's one epoch stays open, so that a finished run can be made longer and resumed.
            return replace(position, exhausted=False)
        return position


def _schedulers(trainer: Trainer) -> list[LRScheduler]:
    schedulers = (entry.scheduler for entry in trainer.lr_scheduler_configs)
    return [scheduler for scheduler in schedulers if isinstance(scheduler, LRScheduler)]


def _validation_is_due(trainer: Trainer) -> bool:
    """Tell a regular validation from the extra one that Lightning runs when it is asked to stop."""
    fetcher = trainer.fit_loop._data_fetcher
    if not trainer.should_stop or fetcher is None:
        return True
    trainer.should_stop = False
    try:
        return trainer.fit_loop.epoch_loop._should_check_val_fx(fetcher)
    finally:
        trainer.should_stop = True


def _mean_over_ranks(trainer: Trainer, name: str) -> float:
    if name not in trainer.callback_metrics:
        raise ValueError(
            f"monitor is {name!r}, but the logged metrics are {sorted(trainer.callback_metrics)}; "
            f"call self.log({name!r}, ...) in validation_step"
        )
    # The reduction works in place, and the logged value must stay as it is.
    metric: torch.Tensor = trainer.callback_metrics[name].detach().to(trainer.strategy.root_device, copy=True)
    return float(trainer.strategy.reduce(metric, reduce_op="mean"))
