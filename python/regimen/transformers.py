"""Hugging Face's Trainer, with its batches and its learning rates from a config."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import accelerate
import torch
import transformers
from transformers.trainer_utils import seed_worker

from regimen import _versions
from regimen._attributes import temporarily
from regimen._data import Mixture, Sampler
from regimen._errors import StateError
from regimen._job.job import job_of
from regimen._objects import Owner
from regimen._parts import Leeway
from regimen._run import Run
from regimen._schedule import Schedule
from regimen._state import pack_kind
from regimen._transformers import arguments, checkpoint, configs, data, scores
from regimen._transformers.settings import Settings, own_batches
from regimen.torch import DataLoader, LRScheduler
from regimen.torch._step_feed import StepFeed

__all__ = ["Trainer"]

_versions.require("transformers", transformers.__version__, "regimen.transformers")
_versions.require("accelerate", accelerate.__version__, "regimen.transformers")


def _require_methods(*names: str) -> None:
    """Refuse a Trainer that has renamed a method which we override, since ours would be passed over in silence."""
    if missing := [name for name in names if not hasattr(transformers.Trainer, name)]:
        raise ImportError(
            f"regimen.transformers does not know the Trainer of transformers {transformers.__version__}, "
            f"which has no {missing[0]}; install transformers 5.17"
        )


# The Trainer has no public way to add a file to a checkpoint, or to tell why it evaluates.
_require_methods("_inner_training_loop", "_evaluate", "_save_optimizer_and_scheduler")


class Trainer(transformers.Trainer):
    """A `transformers.Trainer` that resumes in mid-epoch on any number of ranks, and gives a plateau its scores.

    For another kind of trainer, inherit from this class first and from that class second.

    Args:
        sampler: A sampled run, a sampler or a mixture, from `Config.build`. For a mixture or a blend, `train_dataset`
            maps each source's name to a dataset. Without it, the batches are the Trainer's own.
        sizes: The sizes of the samples, as for `regimen.torch.DataLoader`.
        schedule: A schedule from `Config.build`, or one for each parameter group.
            Its score is `metric_for_best_model`, or else the evaluation's loss.
        rebatch, reschedule, fresh: What a resume accepts after an edit, as for `Config.load_state_dict`.
        check: Whether a job that does not follow the config's run raises `regimen.JobError`.
            Either way, the run fills in a length and an accumulation that are at their defaults.
        args, kwargs: Those of `transformers.Trainer`.
    """

    # The base class sets these. They are declared so that the types hold where transformers is not installed.
    control: transformers.TrainerControl
    lr_scheduler: Any
    train_dataset: Any

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for base in cls.__mro__[: cls.__mro__.index(Trainer)]:
            if issubclass(base, transformers.Trainer) and not issubclass(base, Trainer):
                raise TypeError(
                    f"{cls.__name__} must list regimen's Trainer before {base.__name__} in its bases"
                )

    def __init__(
        self,
        *args: Any,
        sampler: Run | Sampler | Mixture | None = None,
        sizes: Any = None,
        schedule: Schedule | Sequence[Schedule] | None = None,
        rebatch: bool = False,
        reschedule: bool = False,
        fresh: Iterable[str] = (),
        check: bool = True,
        **kwargs: Any,
    ) -> None:
        if sampler is None and (sizes is not None or rebatch):
            raise ValueError("sizes and rebatch are for a sampler, but no sampler is given")
        if sampler is not None:
            _versions.require(
                "transformers for a sampler", transformers.__version__, "the Trainer's sampler="
            )
            _require_methods("_run_epoch", "set_initial_training_values")
        self.__sampler = sampler
        self.__sizes = sizes
        self.__schedule = schedule
        self.__leeway = Leeway.of(rebatch, reschedule, fresh)
        self.__check = check
        self.__scheduler_lag = 0
        self.__given_max_steps = -1
        self.__evaluation_arguments: tuple[Any, Any] = (None, None)
        self.__rewind_schedule: Callable[[], None] | None = None
        self.__resumed: checkpoint.Saved | None = None
        self.__scored_step = 0
        self.__loader: DataLoader | None = None
        self.__place_before_step: dict[int, Callable[[], Any]] = {}
        # TRL's trainers look into one dataset as they are made, so they get a mixture's first source.
        self.__sources: dict[str, Any] = {}
        if isinstance(sampler, Mixture | Run) and hasattr(super(), "_prepare_dataset"):
            args, self.__sources = data.take_first_source(args, kwargs)
        super().__init__(*args, **kwargs)
        if self.__sources:
            self.train_dataset = self.__sources
        if schedule is not None and self.lr_scheduler is not None:
            raise ValueError("pass either schedule or a scheduler in optimizers, not both")
        hooks = _Hooks()
        hooks.__dict__.update(
            on_train_begin=self.__before_training,
            on_epoch_begin=self.__before_epoch,
            on_step_end=self.__after_step,
        )
        # It comes first, so that the other callbacks see what it corrects.
        self.callback_handler.callbacks.insert(0, hooks)

    def _prepare_dataset(self, dataset: Any, *args: Any, **kwargs: Any) -> Any:
        """Have a trainer of TRL prepare each source of a mixture, when it asks for the first."""
        prepare = super()._prepare_dataset  # type: ignore[misc]
        if dataset is not next(iter(self.__sources.values()), None):
            return prepare(dataset, *args, **kwargs)
        self.__sources = {name: prepare(each, *args, **kwargs) for name, each in self.__sources.items()}
        return next(iter(self.__sources.values()))

    def get_train_dataloader(self) -> torch.utils.data.DataLoader[Any]:
        """Return a loader of this rank's batches. accelerate does not prepare it, since it is sharded already."""
        if self.__sampler is None:
            return super().get_train_dataloader()
        for base in type(self).__mro__[type(self).__mro__.index(Trainer) + 1 :]:
            if base is not transformers.Trainer and "get_train_dataloader" in vars(base):
                raise ValueError(f"{base.__name__} has its own get_train_dataloader, so pass no sampler")
        if self.get_sp_size() > 1:
            raise ValueError("DeepSpeed's sequence parallelism shards the batches again, so pass no sampler")
        args = self.args
        # Neighbouring processes that split a model, or a sequence, need the same batches.
        processes_per_rank = self.get_tp_size() * self.get_cp_size()
        rank = args.process_index // processes_per_rank
        loader = DataLoader(
            self.train_dataset,
            self.__sampler,
            sizes=self.__sizes,
            rank=rank,
            world_size=args.world_size // processes_per_rank,
            collate_fn=data.collator(self, job_of(self.__sampler.config)),
            num_workers=args.dataloader_num_workers,
            pin_memory=args.dataloader_pin_memory,
            persistent_workers=args.dataloader_persistent_workers,
            multiprocessing_context=args.dataloader_multiprocessing_context,
            prefetch_factor=args.dataloader_prefetch_factor,
            in_order=args.dataloader_in_order,
            worker_init_fn=functools.partial(seed_worker, num_workers=args.dataloader_num_workers, rank=rank),
        )
        loader._feed.is_driven = True
        configs.leave_out(loader._feed)
        return loader

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        """Return the scheduler that follows `schedule`."""
        if self.__schedule is None or self.lr_scheduler is not None:
            return super().create_scheduler(num_training_steps, optimizer)
        arguments.check_for_schedule(self.args)
        # A second call of `train` starts again at step 0, so a plateau must forget the scores of the first.
        if self.__rewind_schedule is not None:
            self.__rewind_schedule()
        optimizer = self.optimizer if optimizer is None else optimizer
        scheduler: Any = LRScheduler(optimizer, self.__schedule, check=self.__check)
        self.__rewind_schedule = functools.partial(scheduler.load_state_dict, scheduler.state_dict())
        self.lr_scheduler = scheduler
        self._created_lr_scheduler = True
        return scheduler

    def _inner_training_loop(self, *args: Any, **kwargs: Any) -> Any:
        folder = kwargs["resume_from_checkpoint"]
        self.__resumed = None if folder is None else checkpoint.read(folder)
        self.__scored_step = self.__resumed.scored_step if self.__resumed else 0
        self.__scheduler_lag = self.__resumed.scheduler_lag if self.__resumed else 0
        self.__place_before_step = {}
        self.__evaluation_arguments = (kwargs.get("trial"), kwargs.get("ignore_keys_for_eval"))
        if self.args.device.type == "cpu":
            checkpoint.allow_numbered_cpu()
        for config in self.__configs():
            job_of(config).begin_framework(check=self.__check)
            if self.__resumed is not None:
                job_of(config).framework_step = self.__resumed.step
                config._parts.leeway = self.__leeway  # The Trainer loads the scheduler's state by itself.
        self.__given_max_steps = self.args.max_steps
        with temporarily(self.args, max_steps=self.__given_max_steps):
            settings = self.__settings(is_draft=self.__may_restart_schedule())
            if self.__sampler is None and (length := settings.for_own_batches(self)) is not None:
                self.args.max_steps = length
            return super()._inner_training_loop(*args, **kwargs)

    def __may_restart_schedule(self) -> bool:
        """Tell whether the job's length is open until the Trainer has loaded the scheduler's state."""
        return self.__resumed is not None and bool(self.__leeway.fresh)

    def __settle_length(self) -> None:
        """Replace the draft of the job's length, now that the scheduler's step is known."""
        if self.__loader is not None:
            self.state.max_steps = self.__settings().for_feed(self.__loader._feed)
            return
        with temporarily(self.args, max_steps=self.__given_max_steps):
            length = self.__settings().for_own_batches(self)
        if length is not None:
            self.state.max_steps = self.args.max_steps = length

    def __settings(self, *, is_draft: bool = False) -> Settings:
        jobs = [job_of(config) for config in self.__configs()]
        done = self.__resumed.step if self.__resumed else 0
        return Settings(self.args, jobs, self.__schedules(), done, self.__scheduler_lag, is_draft)

    def set_initial_training_values(
        self, args: transformers.TrainingArguments, dataloader: Any, *more: Any
    ) -> Any:
        """Return the job's length, as one pass. `_run_epoch` goes through the real epochs within that pass."""
        loader = self.__loader = dataloader if isinstance(dataloader, DataLoader) else None
        if loader is None and self.__sampler is not None:
            raise ValueError(
                "get_train_dataloader was overridden, so the sampler is not used; remove one of them"
            )
        self.__restore_loader()
        if loader is None:
            return super().set_initial_training_values(args, dataloader, *more)

        arguments.check_for_sampler(args, loader._feed)
        settings = self.__settings(is_draft=self.__may_restart_schedule())
        steps = settings.for_feed(loader._feed)
        epochs, samples = settings.totals(loader._feed, steps)
        # The Trainer divides its step by the length of the pass, to find the pass that it is in.
        steps_in_pass = max(steps, settings.done + 1)
        return (
            max(1, math.ceil(epochs)),
            steps_in_pass,
            self.num_examples(loader),
            samples,
            samples // steps_in_pass,
            steps_in_pass * args.gradient_accumulation_steps,
            steps,
        )

    def __restore_loader(self) -> None:
        if self.__resumed is None:
            return
        saved = self.__resumed.loader
        if saved is not None and self.__loader is not None:
            self.__loader.load_state_dict(saved, self.__leeway.rebatch, fresh=self.__leeway.fresh)
        elif saved is not None:
            raise StateError("the checkpoint was saved with a sampler, so pass that sampler to resume it")
        elif self.__loader is not None and self.__loader._key[1] not in self.__leeway.fresh:
            raise StateError(
                "the checkpoint was saved with the Trainer's own batches, so pass no sampler, "
                f"or start it anew with fresh=[{self.__loader._key[1]!r}]"
            )

    def _run_epoch(self, *args: Any, **loop: Any) -> None:
        if self.__loader is None:
            # The Trainer sets the epoch after it has wrapped the loader to skip batches, which can be too late.
            if hasattr(loop["train_dataloader"], "set_epoch"):
                loop["train_dataloader"].set_epoch(loop["epoch"])
            super()._run_epoch(*args, **loop)  # type: ignore[no-untyped-call]
        elif self.state.global_step >= self.state.max_steps:
            self.control.should_training_stop = True
        else:
            # Without the folder the Trainer skips no batches, but it also does not restore the random state.
            self._load_rng_state(loop["resume_from_checkpoint"])
            loop["resume_from_checkpoint"] = None
            self.__evaluate_if_due()
            self.__run_epochs(self.__loader, loop)

    def __before_epoch(self, *args: Any, **kwargs: Any) -> None:
        if self.__loader is None:
            self.__evaluate_if_due()

    def __evaluate_if_due(self) -> None:
        """Make up for an evaluation, since a checkpoint can be saved between a step and the one that follows it."""
        if self.__lacks_score() and scores.is_due(self.args, self.state):
            self._evaluate(*self.__evaluation_arguments)

    def __before_training(self, *args: Any, **kwargs: Any) -> None:
        self.__check_scheduler()
        if self.__loader is not None:
            self.__loader._feed.refuse_if_spent()
        if self.__may_restart_schedule():
            self.__settle_length()
        if self.__loader is not None:
            configs.leave_out(self.__loader._feed)
        if isinstance(self.lr_scheduler, LRScheduler):
            configs.leave_out(self.lr_scheduler)
            if self.args.eval_strategy != "no":
                scores.check_direction(self.args, self.lr_scheduler._schedules)
            supply = own_batches(self) if self.__loader is None else self.__loader._feed
            self.__settings().check_scheduler(self.lr_scheduler, supply, self.state.max_steps)
        if self.__resumed is not None:
            configs.restore(self.__configs(), self.__resumed.configs, self.__leeway)

    def __schedules(self) -> list[Schedule]:
        if self.__schedule is None:
            return self.lr_scheduler._schedules if isinstance(self.lr_scheduler, LRScheduler) else []
        given = self.__schedule if isinstance(self.__schedule, Sequence) else [self.__schedule]
        return [each for each in dict.fromkeys(given) if isinstance(each, Schedule)]

    def __configs(self) -> list[Owner]:
        """Return the configs of the loader and the scheduler, which are usually one."""
        sampler = self.__sampler if self.__loader is None else self.__loader._feed.block
        return list(dict.fromkeys(each.config for each in [sampler, *self.__schedules()] if each is not None))

    def __check_scheduler(self) -> None:
        scheduler = self.lr_scheduler
        if isinstance(scheduler, LRScheduler):
            if self.__resumed is not None and scheduler._has_started_afresh and scheduler.last_epoch == 0:
                self.__scheduler_lag = self.state.global_step
            if scheduler.last_epoch + self.__scheduler_lag != self.state.global_step:
                raise StateError(
                    f"the scheduler is at step {scheduler.last_epoch}, but the Trainer at {self.state.global_step}; "
                    "resume from a checkpoint that has its optimizer and scheduler, or make a new scheduler"
                )
        elif self.__schedule is not None:
            raise ValueError(
                "something else made the scheduler, so the schedule is not used; remove your create_scheduler, "
                'or "scheduler" and "optimizer" from the DeepSpeed config'
            )

    def __run_epochs(self, loader: DataLoader, loop: dict[str, Any]) -> None:
        """Has the Trainer run each epoch that is left, with that epoch's own length."""
        args = self.args
        feed = loader._feed
        while True:
            epoch = loader.epoch
            batches = len(loader) - feed.taken
            # Starting a pass draws the workers' seed. From torch's global generator, that
            # draw would give a job that resumes in mid-epoch other dropout than it would have had.
            loader.generator = torch.Generator().manual_seed(args.seed + self.state.global_step)
            loop["epoch"] = epoch
            loop["steps_in_epoch"] = batches
            loop["num_update_steps_per_epoch"] = math.ceil(batches / args.gradient_accumulation_steps)
            super()._run_epoch(**loop)  # type: ignore[no-untyped-call]
            if self.control.should_training_stop:
                return
            # A callback may have ended the epoch early. A run's steps then go on, since its length counts on them.
            if not isinstance(feed, StepFeed):
                loader.set_epoch(epoch + 1)
            if feed.is_at_runs_end() or self.__settings().has_used_epochs(feed):
                self.control.should_training_stop = True
                return
            self.control = self.callback_handler.on_epoch_begin(args, self.state, self.control)

    def get_batch_samples(self, epoch_iterator: Iterator[Any], *args: Any, **kwargs: Any) -> Any:
        """Return the batches of a step, and remember the place before them for a checkpoint in mid-step."""
        if self.state.global_step >= self.state.max_steps:
            # The Trainer looks at its length only after a step, so a finished job would take one more.
            self.control.should_training_stop = True
            return [], None
        if self.__loader is not None:
            self.__place_before_step = {self.state.global_step: self.__loader._feed._save_later()}
        return super().get_batch_samples(epoch_iterator, *args, **kwargs)

    def __after_step(self, *args: Any, **kwargs: Any) -> None:
        if self.__loader is not None:
            self.state.epoch = self.__loader._feed.epochs_done()
        # After an fp16 overflow the Trainer counts the step and holds the scheduler back, but the data has moved on.
        if isinstance(self.lr_scheduler, LRScheduler) and self.accelerator.optimizer_step_was_skipped:
            self.lr_scheduler.step()

    def _evaluate(
        self, trial: Any, ignore_keys_for_eval: Any, skip_scheduler: bool = False
    ) -> dict[str, float]:
        # The Trainer also evaluates when it stops, which a job that goes on would not have done there.
        is_only_for_stop = self.control.should_training_stop and not scores.is_due(self.args, self.state)
        metrics = super()._evaluate(trial, ignore_keys_for_eval, skip_scheduler)
        if self.__lacks_score() and not skip_scheduler and not is_only_for_stop:
            assert isinstance(self.lr_scheduler, LRScheduler)
            if self.args.eval_strategy == "no":  # A callback asked for this evaluation.
                scores.check_direction(self.args, self.lr_scheduler._schedules)
            self.lr_scheduler.observe(scores.mean_score(self.args, metrics))
            self.__scored_step = self.state.global_step
        return metrics

    def __lacks_score(self) -> bool:
        """Tells whether the schedule follows scores, and has had none since the latest step."""
        follows_scores = isinstance(self.lr_scheduler, LRScheduler) and self.lr_scheduler._follows_scores
        return follows_scores and self.__scored_step < self.state.global_step

    def _save_optimizer_and_scheduler(self, output_dir: str) -> None:
        super()._save_optimizer_and_scheduler(output_dir)
        if not self.args.should_save:
            return
        step = self.state.global_step
        place = None
        if step in self.__place_before_step:
            place = pack_kind("loader", self.__place_before_step[step]())
        elif self.__loader is not None:
            place = self.__loader.state_dict()
        saved = checkpoint.Saved(
            step, self.__scored_step, place, configs.save(self.__configs()), self.__scheduler_lag
        )
        checkpoint.write(output_dir, saved)


class _Hooks(transformers.TrainerCallback):
    """A callback whose handlers are methods of the Trainer."""
