"""Training with Lightning: add `Callback` to the trainer, and use `regimen.torch` as anywhere else.

trainer = lightning.Trainer(callbacks=[regimen.lightning.Callback(config, monitor="val_loss")])
trainer.fit(model, regimen.torch.DataLoader(dataset, config.build("sampler")), ckpt_path="last")
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import torch

from regimen import _config, _objects
from regimen._attributes import temporarily
from regimen._config import Config
from regimen._errors import JobError, record_of
from regimen._job.job import job_of
from regimen._lightning import packages
from regimen._lightning.data import Source, TrainingData, ValidationData
from regimen._lightning.position import Position, rewrite_progress
from regimen._lightning.settings import Settings, schedulers_of
from regimen._parts import Leeway
from regimen._state import pack, pack_config, unpack

if TYPE_CHECKING:
    from lightning.pytorch import Callback as _LightningCallback
    from lightning.pytorch import LightningModule, Trainer
else:
    # A trainer takes only the callbacks of its own package.
    _LightningCallback = type("_LightningCallback", tuple(each.Callback for each in packages.usable()), {})

# save_hyperparameters() puts a module's config into its checkpoints, which torch loads with weights_only.
# These two functions only put plain data into a new object. They read no file, and start no engine.
torch.serialization.add_safe_globals([_config._unpickle, _objects._handle_again])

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
    `rebatch`, `reschedule` and `fresh` let a fit resume after an edit, as in `Config.load_state_dict`.

    The config's run fills in the trainer's length and accumulation where those are at their defaults. A fit that
    does not follow the run raises `regimen.JobError` before its first step, unless `check` is false.
    """

    def __init__(
        self,
        config: Config,
        *,
        monitor: str | None = None,
        rebatch: bool = False,
        reschedule: bool = False,
        fresh: Iterable[str] = (),
        check: bool = True,
    ) -> None:
        if not isinstance(config, Config):
            raise TypeError(f"config must be what regimen.load returns, not {type(config).__name__}")
        self._config = config
        self._monitor = monitor
        self._leeway = Leeway.of(rebatch, reschedule, fresh)._replace(allows_new_loaders=True)
        self._check = check
        self._data: TrainingData | None = None
        self._sources: list[Source] = []
        # The last place between steps. A checkpoint in mid-step has no gradients, so it resumes from here.
        self._snapshot: _Snapshot | None = None
        # The state of the config's plateaus, and the generation of the config for which it holds.
        self._blocks: tuple[int, str] | None = None
        self._just_resumed = False
        self._validation_counts = False
        self._scored_step: int | None = None

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        """Come between the trainer and its loaders."""
        if sum(isinstance(callback, Callback) for callback in trainer.callbacks) > 1:  # type: ignore[attr-defined]
            raise ValueError("the trainer has more than one regimen.lightning.Callback; keep one")
        if stage != "fit":
            loop = {"validate": trainer.validate_loop, "test": trainer.test_loop}.get(stage)
            self._sources = [] if loop is None else [ValidationData(trainer, loop, self._config)]
            return
        if packages.has_callback(trainer, "GradientAccumulationScheduler"):
            raise JobError(
                "GradientAccumulationScheduler changes the size of the steps behind the run's back, and a resumed fit "
                "would not go on where it stopped; remove it, and ramp the batch_size of a mixture's run"
            )
        self._snapshot = None
        self._blocks = None
        self._scored_step = None
        job = job_of(self._config)
        job.begin_framework(check=self._check, watches=not pl_module.automatic_optimization)
        self._data = TrainingData(trainer, self._config, Settings(trainer, job))
        validation = ValidationData(trainer, trainer.fit_loop.epoch_loop.val_loop, self._config, self._data)
        self._sources = [self._data, validation]

    def teardown(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        """Give the trainer its own sources of data back."""
        for source in self._sources:
            source.step_aside()

    def __getstate__(self) -> dict[str, Any]:
        # A snapshot holds a function, which cannot be pickled. Each fit takes its own snapshots.
        return {**self.__dict__, "_snapshot": None}

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Have Lightning step regimen's schedulers with the optimizer."""
        for entry in trainer.lr_scheduler_configs:
            if entry.scheduler not in schedulers_of(trainer):
                continue
            if entry.frequency != 1 or entry.reduce_on_plateau or entry.monitor is not None:
                raise ValueError(
                    "a regimen scheduler moves at every optimizer step and gets its scores from the "
                    'callback; leave "frequency", "reduce_on_plateau" and "monitor" out of '
                    "configure_optimizers, and pass monitor to regimen.lightning.Callback"
                )
            entry.interval = "step"
        if self._monitor is not None and not schedulers_of(trainer):
            raise ValueError(
                f"monitor is {self._monitor!r}, but no scheduler would get its scores; "
                "return a regimen.torch.LRScheduler from configure_optimizers"
            )
        if job_of(self._config).is_checked:
            _check_plateaus(trainer, self._monitor)
        if self._data is not None and self._data.loader is not None:
            # estimated_stepping_batches has measured the loader, before the epoch was restored.
            trainer.fit_loop._combined_loader = None

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Finish restoring a snapshot or take the first one, and check the job against its run."""
        assert self._data is not None
        if self._snapshot is not None:
            # Lightning has since restored the schedulers, to a state that may be later than the snapshot.
            self._config._restore(self._snapshot.config_state(), self._leeway)
        elif trainer.global_step > 0:
            raise ValueError(
                "this trainer has trained before, and a second fit would start the schedules again; "
                "save a checkpoint, and pass it to fit as ckpt_path"
            )
        self._data.start()
        if self._snapshot is None:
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
        if self._data is not None and not pl_module.automatic_optimization:
            self._data.settings.stop_at_runs_end(self._data.supply())

    def on_validation_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Decide whether this validation gives a score."""
        in_training = trainer.state.fn == "fit" and not trainer.sanity_checking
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
            for scheduler in schedulers_of(trainer):
                scheduler.observe(score)
        # A validation in mid-step runs again after a resume, so its score must stay out of the snapshot.
        if not trainer.fit_loop._should_accumulate():
            self._take_snapshot(trainer, self._position(trainer, validated=True))

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Move the snapshot to the next epoch, unless Lightning calls this because it stops early."""
        if self._data is not None and trainer.global_step < trainer.max_steps:
            self._data.settings.allow_next_epoch(trainer.current_epoch + 1)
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
        if trainer.state.fn != "fit" or self._data is None:
            return
        if _POSITION_KEY not in checkpoint:
            raise ValueError(
                "the checkpoint was saved without regimen.lightning.Callback, so its place in the run is "
                "unknown; to start a new run from its weights, use load_from_checkpoint and no ckpt_path"
            )
        saved = unpack(checkpoint[_POSITION_KEY])
        job_of(self._config).framework_step = self._data.settings.resumed_step = checkpoint["global_step"]
        self._config._restore(checkpoint[_CONFIG_KEY], self._leeway)
        position = None
        if saved["position"] is not None:
            position = record_of(Position, saved["position"])
            rewrite_progress(checkpoint["loops"]["fit_loop"], position)
        self._data.resumed_at = position
        self._scored_step = saved["scored_step"]
        config_state = checkpoint[_CONFIG_KEY]
        self._snapshot = _Snapshot(
            checkpoint["global_step"], lambda: config_state, position, self._scored_step
        )
        self._just_resumed = True

    def _snapshot_new_step(self, trainer: Trainer) -> _Snapshot:
        if self._snapshot is not None and self._snapshot.global_step == trainer.global_step:
            return self._snapshot
        return self._take_snapshot(trainer, self._position(trainer, validated=trainer.global_step == 0))

    def _take_snapshot(self, trainer: Trainer, position: Position | None) -> _Snapshot:
        session = self._config._session
        if self._blocks is None or self._blocks[0] != session.generation:
            self._blocks = (session.generation, session.call("save"))
        blocks, parts = self._blocks[1], self._config._parts.save_later()
        self._snapshot = _Snapshot(
            trainer.global_step, lambda: pack_config(blocks, parts()), position, self._scored_step
        )
        return self._snapshot

    def _position(self, trainer: Trainer, *, validated: bool) -> Position | None:
        if self._data is None or self._data.loader is None:
            return None
        progress = trainer.fit_loop.epoch_loop.batch_progress
        return Position(
            # The count of processed epochs has risen already when on_train_epoch_end is called.
            epoch=trainer.fit_loop.epoch_progress.current.completed,
            batches=progress.current.ready,
            total_batches=progress.total.ready,
            accumulate=trainer.accumulate_grad_batches,
            exhausted=progress.is_last_batch and not self._data.keeps_epoch_open(),
            validated=validated,
        )


def _check_plateaus(trainer: Trainer, monitor: str | None) -> None:
    """Refuse a plateau that would get no scores, or that would read a loss backwards."""
    words = re.split(r"[^a-z]+", (monitor or "").lower())
    is_loss = any(word.endswith("loss") for word in words) and not any(
        word.startswith("neg") for word in words
    )
    for scheduler in schedulers_of(trainer):
        if monitor is None and scheduler._follows_scores:
            raise JobError(
                f"the schedule {scheduler._name} follows scores, but the callback has no monitor, so it would never "
                'act; pass the name of a logged metric, as in monitor="val_loss", or check=False if you give the scores'
            )
        for schedule in scheduler._schedules:
            for path, wants_higher in schedule._facts["higher_is_better"].items():
                if wants_higher and is_loss:
                    raise JobError(
                        f"the plateau {path} takes a higher score as better, so it would cut the rate while {monitor} "
                        'improves; use plateau.v2 with mode = "min", or monitor a metric that rises'
                    )


def _validation_is_due(trainer: Trainer) -> bool:
    """Tell a regular validation from the extra one that Lightning runs when it is asked to stop."""
    fetcher = trainer.fit_loop._data_fetcher
    if not trainer.should_stop or fetcher is None:
        return True
    with temporarily(trainer, should_stop=False):
        return trainer.fit_loop.epoch_loop._should_check_val_fx(fetcher)


def _mean_over_ranks(trainer: Trainer, name: str) -> float:
    if name not in trainer.callback_metrics:
        raise ValueError(
            f"monitor is {name!r}, but the logged metrics are {sorted(trainer.callback_metrics)}; "
            f"call self.log({name!r}, ...) in validation_step"
        )
    # The reduction works in place, and the logged value must stay as it is.
    metric: torch.Tensor = trainer.callback_metrics[name].detach().to(trainer.strategy.root_device, copy=True)
    return float(trainer.strategy.reduce(metric, reduce_op="mean"))
