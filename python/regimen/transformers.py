"""Hugging Face's Trainer, with its batches and its learning rates from a config."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
import transformers
from transformers.trainer_utils import seed_worker

from regimen._config import Config
from regimen._data import Mixture, Sampler
from regimen._errors import StateError
from regimen._schedule import Schedule
from regimen._state import pack_kind
from regimen._transformers import arguments, checkpoint, configs, length, scores
from regimen.torch import DataLoader, LRScheduler
from regimen.torch._mixture_feed import MixtureFeed

__all__ = ["Trainer"]

# The Trainer has no public way to give each epoch its own length, or to add a file to a checkpoint.
# If one of these methods were renamed, our version of it would be passed over in silence.
_OVERRIDDEN = ("_inner_training_loop", "_run_epoch", "_evaluate", "_save_optimizer_and_scheduler")
if not all(hasattr(transformers.Trainer, name) for name in _OVERRIDDEN):
    raise ImportError(
        f"regimen.transformers does not know the Trainer of transformers {transformers.__version__}; "
        "install transformers 5.17"
    )


class Trainer(transformers.Trainer):
    """A `transformers.Trainer` that resumes in mid-epoch on any number of ranks, and gives a plateau its scores.

    For another kind of trainer, inherit from this class first and from that class second.

    Args:
        sampler: A sampler or a mixture, from `Config.build`. For a mixture, `train_dataset`
            maps each source's name to a dataset. Without it, the batches are the Trainer's own.
        sizes: The sizes of the samples, as for `regimen.torch.DataLoader`.
        schedule: A schedule from `Config.build`, or one for each parameter group.
            Its score is `metric_for_best_model`, or else the evaluation's loss.
        rebatch: Whether a checkpoint may be resumed although the sampler's parameters have changed.
        args, kwargs: Those of `transformers.Trainer`.
    """

    # The base class sets these. They are declared so that the types hold where transformers is not installed.
    control: transformers.TrainerControl
    lr_scheduler: Any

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
        sampler: Sampler | Mixture | None = None,
        sizes: Any = None,
        schedule: Schedule | Sequence[Schedule] | None = None,
        rebatch: bool = False,
        **kwargs: Any,
    ) -> None:
        if sampler is None and (sizes is not None or rebatch):
            raise ValueError("sizes and rebatch are for a sampler, but no sampler is given")
        self.__sampler = sampler
        self.__sizes = sizes
        self.__schedule = schedule
        self.__rebatch = rebatch
        self.__rewind_schedule: Callable[[], None] | None = None
        self.__resumed: checkpoint.Saved | None = None
        self.__scored_step = 0
        self.__loader: DataLoader | None = None
        self.__place_before_step: dict[int, Callable[[], Any]] = {}
        super().__init__(*args, **kwargs)
        if schedule is not None and self.lr_scheduler is not None:
            raise ValueError("pass either schedule or a scheduler in optimizers, not both")
        # It comes first, so that the other callbacks see what it corrects.
        self.callback_handler.callbacks.insert(0, _Hooks(self.__before_training, self.__after_step))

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
            collate_fn=self._get_collator_with_removed_columns(self.data_collator, description="Training"),
            num_workers=args.dataloader_num_workers,
            pin_memory=args.dataloader_pin_memory,
            persistent_workers=args.dataloader_persistent_workers,
            multiprocessing_context=args.dataloader_multiprocessing_context,
            prefetch_factor=args.dataloader_prefetch_factor,
            in_order=args.dataloader_in_order,
            worker_init_fn=functools.partial(seed_worker, num_workers=args.dataloader_num_workers, rank=rank),
        )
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
        scheduler: Any = LRScheduler(optimizer, self.__schedule)
        self.__rewind_schedule = functools.partial(scheduler.load_state_dict, scheduler.state_dict())
        self.lr_scheduler = scheduler
        self._created_lr_scheduler = True
        return scheduler

    def _inner_training_loop(self, *args: Any, **kwargs: Any) -> Any:
        folder = kwargs["resume_from_checkpoint"]
        self.__resumed = None if folder is None else checkpoint.read(folder)
        self.__scored_step = self.__resumed.scored_step if self.__resumed else 0
        self.__place_before_step = {}
        if self.args.device.type == "cpu":
            checkpoint.allow_numbered_cpu()
        return super()._inner_training_loop(*args, **kwargs)

    def set_initial_training_values(self, args: transformers.TrainingArguments, dataloader: Any) -> Any:
        """Return the job's length, as one pass. `_run_epoch` goes through the real epochs within that pass."""
        loader = self.__loader = dataloader if isinstance(dataloader, DataLoader) else None
        if loader is None and self.__sampler is not None:
            raise ValueError(
                "get_train_dataloader was overridden, so the sampler is not used; remove one of them"
            )
        self.__restore_loader()
        if loader is None:
            return super().set_initial_training_values(args, dataloader)

        arguments.check_for_sampler(args)
        accumulate = args.gradient_accumulation_steps
        if isinstance(loader._feed, MixtureFeed):
            run_steps = loader.count_steps()
            arguments.check_for_mixture(args, steps=run_steps, counts=set(loader._feed.accumulations()))
            steps = args.max_steps if args.max_steps > 0 else run_steps
            epochs = 1.0
            samples = loader._feed.samples_before(steps)
        else:
            if args.max_steps > 0:
                steps = args.max_steps
                epochs = steps / max(1, loader.count_steps(1, accumulate))
            else:
                epochs = args.num_train_epochs
                steps_done = self.__resumed.step if self.__resumed else 0
                steps = steps_done + length.steps_left(loader, epochs, accumulate)
            samples = round(epochs * self.num_examples(loader))
        # The Trainer divides by the length of the pass. The counts of samples are only logged.
        steps_in_pass = max(1, steps)
        return (
            math.ceil(epochs),
            steps_in_pass,
            self.num_examples(loader),
            samples,
            samples // steps_in_pass,
            steps_in_pass * accumulate,
            steps,
        )

    def __restore_loader(self) -> None:
        if self.__resumed is None:
            return
        saved = self.__resumed.loader
        if saved is not None and self.__loader is not None:
            self.__loader.load_state_dict(saved, rebatch=self.__rebatch)
        elif saved is not None:
            raise StateError("the checkpoint was saved with a sampler, so pass that sampler to resume it")
        elif self.__loader is not None:
            raise StateError("the checkpoint was saved with the Trainer's own batches, so pass no sampler")

    def _run_epoch(self, *args: Any, **loop: Any) -> None:
        if self.state.global_step >= self.state.max_steps and self.__loader is not None:
            self.control.should_training_stop = True
            return
        if self.__loader is not None:
            # Without the folder the Trainer skips no batches, but it also does not restore the random state.
            self._load_rng_state(loop["resume_from_checkpoint"])
            loop["resume_from_checkpoint"] = None
        # A checkpoint can be saved between a step and the evaluation that follows the step.
        if self.__lacks_score() and scores.is_due(self.args, self.state):
            self._evaluate(loop["trial"], loop["ignore_keys_for_eval"])
        if self.__loader is None:
            super()._run_epoch(*args, **loop)  # type: ignore[no-untyped-call]
        else:
            self.__run_epochs(self.__loader, loop)

    def __before_training(self) -> None:
        self.__check_scheduler()
        if self.__loader is not None:
            configs.leave_out(self.__loader._feed)
        if isinstance(self.lr_scheduler, LRScheduler):
            configs.leave_out(self.lr_scheduler)
            if self.args.eval_strategy != "no":
                scores.check_direction(self.args, self.lr_scheduler._schedules)
        if self.__resumed is not None:
            configs.restore(self.__configs(), self.__resumed.configs, rebatch=self.__rebatch)

    def __configs(self) -> list[Config]:
        """Return the configs of the loader and the scheduler, which are usually one."""
        found = [] if self.__loader is None else [self.__loader._block.config]
        if isinstance(self.lr_scheduler, LRScheduler):
            found += [schedule.config for schedule in self.lr_scheduler._schedules]
        return list(dict.fromkeys(found))

    def __check_scheduler(self) -> None:
        scheduler = self.lr_scheduler
        if isinstance(scheduler, LRScheduler):
            if scheduler.last_epoch != self.state.global_step:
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
        has_epoch_limit = args.max_steps <= 0 and isinstance(loader._block, Sampler)
        while True:
            epoch = loader.epoch
            batches = len(loader) - loader._feed.taken
            # Starting a pass draws the workers' seed. From torch's global generator, that
            # draw would give a job that resumes in mid-epoch other dropout than it would have had.
            loader.generator = torch.Generator().manual_seed(args.seed + self.state.global_step)
            loop["epoch"] = epoch
            loop["steps_in_epoch"] = batches
            loop["num_update_steps_per_epoch"] = math.ceil(batches / args.gradient_accumulation_steps)
            super()._run_epoch(**loop)  # type: ignore[no-untyped-call]
            if self.control.should_training_stop:
                return
            # The loader has not moved on by itself if a callback ended the epoch early.
            loader.set_epoch(epoch + 1)
            if has_epoch_limit and loader.epoch >= args.num_train_epochs:
                self.control.should_training_stop = True
                return
            self.control = self.callback_handler.on_epoch_begin(args, self.state, self.control)

    def get_batch_samples(self, epoch_iterator: Iterator[Any], num_batches: int, device: torch.device) -> Any:
        """Return the batches of a step, and remember the place before them for a checkpoint in mid-step."""
        if self.__loader is not None:
            self.__place_before_step = {self.state.global_step: self.__loader._feed._save_later()}
        return super().get_batch_samples(epoch_iterator, num_batches, device)

    def __after_step(self) -> None:
        if self.__loader is not None:
            self.state.epoch = self.__loader.epoch + self.__loader._feed.taken / len(self.__loader)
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
        saved = checkpoint.Saved(step, self.__scored_step, place, configs.save(self.__configs()))
        checkpoint.write(output_dir, saved)


class _Hooks(transformers.TrainerCallback):
    """Calls one function when training begins, and another after each optimizer step."""

    def __init__(self, before_training: Callable[[], None], after_step: Callable[[], None]) -> None:
        self._before_training = before_training
        self._after_step = after_step

    def on_train_begin(self, *args: Any, **kwargs: Any) -> None:
        self._before_training()

    def on_step_end(self, *args: Any, **kwargs: Any) -> None:
        self._after_step()
