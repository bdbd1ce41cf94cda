"""Fills a trainer's length and accumulation in from the run, and checks those that the user has set."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

from regimen._job.job import Job
from regimen._job.terms import EpochLimit, Supply, Terms
from regimen._schedule import Schedule
from regimen.torch import LRScheduler
from regimen.torch._step_feed import OnePassFeed, StepFeed

from .packages import has_callback

# What Lightning puts in place of a max_epochs that the user left out.
_DEFAULT_MAX_EPOCHS = 1000


def schedulers_of(trainer: Any) -> list[LRScheduler]:
    schedulers = (entry.scheduler for entry in trainer.lr_scheduler_configs)
    return [scheduler for scheduler in schedulers if isinstance(scheduler, LRScheduler)]


class Settings:
    """The options of one fit that decide its steps, as the user gave them."""

    def __init__(self, trainer: Any, job: Job) -> None:
        self._trainer = trainer
        self._job = job
        self._given = {
            "accumulate_grad_batches": trainer.accumulate_grad_batches,
            "max_steps": trainer.max_steps,
            "max_epochs": trainer.max_epochs,
        }
        self._max_steps = None if trainer.max_steps == -1 else trainer.max_steps
        self._max_epochs = None if trainer.max_epochs in (-1, _DEFAULT_MAX_EPOCHS) else trainer.max_epochs
        self._is_left_to_run = self._max_epochs is None and self._max_steps is None
        self._limit = trainer.limit_train_batches
        self._val_check_interval = trainer.val_check_interval
        self.resumed_step: int | None = None
        self._run_steps: int | None = None
        if job.runs and trainer.max_epochs == trainer.max_steps == -1:
            # With no limit, as under max_time, estimated_stepping_batches would not ask for the data.
            trainer.fit_loop.max_epochs = _DEFAULT_MAX_EPOCHS

    @property
    def _is_automatic(self) -> bool:
        """Whether Lightning steps the optimizer. If the module does, it accumulates too, and is watched as a loop is."""
        return bool(self._trainer.lightning_module.automatic_optimization)

    @property
    def _done(self) -> int:
        # estimated_stepping_batches asks for the data before Lightning has restored its own count.
        return max(int(self._trainer.global_step), self.resumed_step or 0)

    def _schedules(self) -> list[Schedule]:
        return [schedule for each in schedulers_of(self._trainer) for schedule in each._schedules]

    def _progress(self, supply: Supply) -> int:
        """Return the step of the run at which the job stands. After a fresh start, that is not Lightning's."""
        if isinstance(supply, StepFeed):
            return supply.step
        if schedulers := schedulers_of(self._trainer):
            return max(each.last_epoch for each in schedulers)
        if self._is_automatic:
            return self._job.step or 0 if self.resumed_step else self._done
        return self._done // max(1, len(self._trainer.optimizers))

    def _terms(self, supply: Supply) -> Terms | None:
        """Return None if the job has no run, or nothing in it comes from the config."""
        schedules = self._schedules()
        return self._job.terms(supply, schedules) if supply.name or schedules else None

    def fill(self, supply: Supply) -> None:
        """Put the run's accumulation and length in place of Lightning's defaults."""
        trainer = self._trainer
        terms = self._terms(supply)
        if terms is None:
            return
        self._run_steps = terms.facts.steps
        progress = self._progress(supply)
        if self._is_automatic:
            # DeepSpeed has read the accumulation by now.
            may_fill = not trainer.strategy.handles_gradient_accumulation
            trainer.accumulate_grad_batches = terms.fixed_accumulation(
                progress, "accumulate_grad_batches", self._given["accumulate_grad_batches"], may_fill=may_fill
            )
        if self._is_left_to_run:
            trainer.fit_loop.max_epochs = -1
            if self._is_automatic:
                trainer.fit_loop.epoch_loop.max_steps = max(0, self._done + terms.facts.steps - progress)

    def fill_epochs(self, epoch: int, lengths: Iterable[float]) -> None:
        """Fill max_epochs in, for the progress bar and for estimated_stepping_batches. max_steps ends the job.

        `lengths` has the batches that are left in this epoch of Lightning's, and then those of each later one.
        """
        trainer = self._trainer
        if self._run_steps is None or not self._is_left_to_run or not self._is_automatic:
            return
        ends = itertools.takewhile(lambda end: end < trainer.max_steps, self._ends(lengths))
        trainer.fit_loop.max_epochs = epoch + 1 + sum(1 for _ in ends)

    def cover_estimate(self, length: int) -> None:
        """Raise a filled max_epochs for estimated_stepping_batches, which takes every epoch to have this length."""
        trainer = self._trainer
        if self._run_steps is not None and self._max_epochs is None and trainer.max_epochs > 0:
            steps = max(1, math.ceil(length / trainer.accumulate_grad_batches))
            trainer.fit_loop.max_epochs = max(trainer.max_epochs, math.ceil(trainer.max_steps / steps))

    def allow_next_epoch(self, epoch: int) -> None:
        """Keep a max_epochs that was filled in by an estimate from ending the job."""
        trainer = self._trainer
        if self._run_steps is not None and self._max_epochs is None and 0 <= trainer.max_epochs <= epoch:
            trainer.fit_loop.max_epochs = epoch + 1

    def _ends(self, lengths: Iterable[float]) -> Iterator[float]:
        """Yield Lightning's step at the end of each epoch, up to an empty one that is not the first."""
        step: float = self._done
        for number, length in enumerate(lengths):
            if number and not length:
                return
            step += (
                math.ceil(length / self._trainer.accumulate_grad_batches) if math.isfinite(length) else length
            )
            yield step

    def epoch_limit(self, whole: int) -> float:
        """Return the most batches that an epoch of Lightning's takes of a loader's epoch with so many."""
        if isinstance(self._limit, int):
            return self._limit
        if self._limit == 1.0:
            return math.inf
        accumulate: int = self._trainer.accumulate_grad_batches
        return max(1, int(whole * self._limit) // accumulate) * accumulate

    def begin_epoch(self, length: int, *, is_cut: bool) -> None:
        """Have Lightning take all of an epoch that has been limited already, and accept it if it is short."""
        trainer = self._trainer
        if isinstance(self._limit, float):
            trainer.limit_train_batches = 1.0
        if isinstance(self._val_check_interval, int) and trainer.check_val_every_n_epoch is not None:
            trainer.val_check_interval = min(self._val_check_interval, max(1, length) if is_cut else math.inf)

    def give_back(self) -> None:
        self._trainer.limit_train_batches = self._limit
        self._trainer.val_check_interval = self._val_check_interval

    def check(self, supply: Supply, epoch: int, lengths: Iterable[float]) -> None:
        """Refuse a job that does not fit its run or, with no run, its schedules. The arguments are as for `fill_epochs`."""
        trainer = self._trainer
        terms = self._terms(supply)
        if terms is not None:
            terms.check_data()
        else:
            trainer.fit_loop.max_epochs = self._given["max_epochs"]
        if trainer.fast_dev_run or not self._is_automatic:
            return
        done, progress = self._done, self._progress(supply)
        if terms is None:
            self._lint(epoch, lengths, progress)
            return
        accumulate = trainer.accumulate_grad_batches
        if isinstance(self._limit, int) and self._limit % accumulate:
            terms.refuse(
                f"limit_train_batches is {self._limit}, but a step of the run has {accumulate} batches, so each epoch "
                f"would end with a short step; make it a multiple of {accumulate}, such as "
                f"{max(1, self._limit // accumulate) * accumulate}"
            )
        terms.check_epochs(accumulate)
        limit = None if self._max_epochs is None else self._limit_of(self._max_epochs, epoch, lengths)
        is_one_epoch = math.isinf(self.epoch_limit(1))
        has_more_epochs = limit is not None and math.isinf(limit.end) and self._max_steps is None
        if (
            isinstance(supply, OnePassFeed)
            and is_one_epoch
            and has_more_epochs
            and progress < terms.facts.steps
        ):
            terms.refuse(
                f"max_epochs is {self._max_epochs}, but {supply.kind}'s whole run is one epoch, which ends at step "
                f"{terms.facts.steps}; leave max_epochs out, and make the run longer to see more data"
            )
        end = terms.length(done, max(0, done + terms.facts.steps - progress), self._max_steps, limit)
        if end is not None:
            trainer.fit_loop.epoch_loop.max_steps = end
        filled = {option: getattr(trainer, option) for option in ("max_steps", "accumulate_grad_batches")}
        terms.log_filled({option: value for option, value in filled.items() if value != self._given[option]})

    def _limit_of(self, max_epochs: int, epoch: int, lengths: Iterable[float]) -> EpochLimit:
        left = max(0, max_epochs - epoch)
        ends = [self._done, self._done, *itertools.islice(self._ends(lengths), left)]
        if len(ends) - 2 < left:  # The data has fewer epochs.
            return EpochLimit("max_epochs", max_epochs, ends[-1], math.inf)
        return EpochLimit("max_epochs", max_epochs, ends[-2], ends[-1])

    def _lint(self, epoch: int, lengths: Iterable[float], progress: int) -> None:
        trainer = self._trainer
        end = math.inf if self._max_steps is None else self._max_steps
        # Whoever leaves the length to EarlyStopping does not mean Lightning's thousand epochs.
        is_open = self._max_epochs is None and has_callback(trainer, "EarlyStopping")
        if trainer.max_epochs != -1 and not is_open:
            end = min(end, self._limit_of(trainer.max_epochs, epoch, lengths).end)
        if math.isfinite(end):
            self._job.lint(
                self._schedules(), int(end) - self._done + progress, "change max_steps or max_epochs"
            )

    def stop_at_runs_end(self, supply: Supply) -> None:
        """End a job whose module steps its own optimizers, since Lightning counts the steps of each of them."""
        if self._is_automatic or self._run_steps is None:
            return
        if (self._is_left_to_run or self._job.is_checked) and self._progress(supply) >= self._run_steps:
            self._trainer.should_stop = True
