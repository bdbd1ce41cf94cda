"""Fills the Trainer's length and accumulation in from the run, and checks those that the user has set."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import transformers

from regimen._job.job import Job
from regimen._job.terms import EpochLimit, OtherLoader, Supply, Terms, steps_in
from regimen._schedule import Schedule
from regimen.torch import LRScheduler
from regimen.torch._feed import Feed
from regimen.torch._step_feed import OnePassFeed, StepFeed

from . import arguments

# The attribute in which the arguments remember an accumulation that was filled in, since they may serve another job.
_FILLED = "_regimen_accumulation"


@dataclass(frozen=True)
class Settings:
    """The arguments of one call of `train` that decide its steps."""

    args: transformers.TrainingArguments
    jobs: list[Job]
    """Those of the sampler's config and of the schedule's, which are usually one."""
    schedules: list[Schedule]
    done: int
    """The Trainer's step when the call began."""
    lag: int
    """How far the scheduler is behind the Trainer, since it started anew."""
    is_draft: bool = False
    """Set while it is unknown whether the scheduler starts anew. A length is then only an upper bound."""

    @property
    def _is_checked(self) -> bool:
        return all(job.is_checked for job in self.jobs)

    def _terms(self, supply: Supply) -> Terms | None:
        return next(filter(None, (job.terms(supply, self.schedules) for job in self.jobs)), None)

    def _given_epochs(self, supply: Supply) -> float | None:
        if self.args.max_steps > 0 or isinstance(supply, OnePassFeed):
            return None
        if self._terms(supply) is None:
            return float(self.args.num_train_epochs)
        epochs: float | None = arguments.given(self.args, "num_train_epochs")
        return epochs

    def _follow(self, terms: Terms, progress: int, limit_of: Callable[[], EpochLimit | None]) -> int:
        """Fill the accumulation in and check the job. Return the Trainer's step at which it ends."""
        args = self.args
        terms.check_data()
        is_filled = getattr(args, _FILLED, None) == args.gradient_accumulation_steps
        given = 1 if is_filled else args.gradient_accumulation_steps
        # DeepSpeed has read the accumulation by now.
        accumulate = terms.fixed_accumulation(
            progress, "gradient_accumulation_steps", given, may_fill=not args.deepspeed
        )
        args.gradient_accumulation_steps = accumulate
        setattr(args, _FILLED, accumulate if accumulate != given else None)
        terms.check_epochs(accumulate)
        if self.is_draft:
            return max(args.max_steps, self.done + terms.facts.steps)
        end = max(0, self.done + terms.facts.steps - progress)
        limit = limit_of()
        length = terms.length(self.done, end, args.max_steps if args.max_steps > 0 else None, limit)
        filled = {"max_steps": length, "gradient_accumulation_steps": getattr(args, _FILLED)}
        terms.log_filled({option: value for option, value in filled.items() if value is not None})
        return self._users_end(limit) if length is None else length

    def _users_end(self, limit: EpochLimit | None) -> int:
        return int(self.args.max_steps if limit is None else limit.end)

    def for_own_batches(self, trainer: Any) -> int | None:
        """Follow the run in a job whose batches are the Trainer's own. Return the step at which it ends, if it has a run."""
        supply = own_batches(trainer)
        terms = self._terms(supply)
        if terms is None:
            return None

        def limit_of() -> EpochLimit | None:
            epochs = self._given_epochs(supply)
            if epochs is None:
                return None
            per_epoch = steps_in(
                [supply.length or len(trainer.get_train_dataloader())], self.args.gradient_accumulation_steps
            )
            return EpochLimit(
                "num_train_epochs", epochs, (math.ceil(epochs) - 1) * per_epoch, math.ceil(epochs * per_epoch)
            )

        return self._follow(terms, self.done - self.lag, limit_of)

    def for_feed(self, feed: Feed) -> int:
        """Follow the run in a job that has a regimen loader. Return the Trainer's step at which the job ends."""
        if self._is_checked:
            arguments.check_batches(self.args, feed)
        terms = self._terms(feed)
        if terms is None:
            return self._users_end(self._limit_of(feed))
        progress = feed.step if isinstance(feed, StepFeed) else self.done - self.lag
        return self._follow(terms, progress, lambda: self._limit_of(feed))

    def _limit_of(self, feed: Feed) -> EpochLimit | None:
        """Count the steps from the feed's place until the user's epochs are done. A fraction is rounded up to a step."""
        epochs = self._given_epochs(feed)
        if epochs is None:
            return None
        accumulate = self.args.gradient_accumulation_steps
        start = end = self.done
        behind = math.ceil(feed.taken / accumulate)
        for epoch, left in zip(range(feed.epoch, math.ceil(epochs)), feed.lengths_ahead(is_exact=True)):
            start = end - behind
            whole = behind + math.ceil(left / accumulate)
            end = max(end, start + steps_in([whole * min(1.0, epochs - epoch)], 1))
            behind = 0
        return EpochLimit("num_train_epochs", epochs, start, end)

    def has_used_epochs(self, feed: Feed) -> bool:
        epochs = self._given_epochs(feed)
        return epochs is not None and feed.epoch >= epochs

    def totals(self, feed: Feed, steps: int) -> tuple[float, int]:
        """Return the epochs and the samples of a job of so many steps. They are only logged."""
        if isinstance(feed, OnePassFeed):
            counts = self.jobs[0].counts_at([], min(steps, feed.run.steps), feed.run.path)
            return 1.0, counts.get("samples", 0)
        first = itertools.islice(feed.epoch_lengths(), 1)
        epochs = self._given_epochs(feed) or steps / max(
            1, steps_in(first, self.args.gradient_accumulation_steps)
        )
        return epochs, round(epochs * feed.samples)

    def check_scheduler(self, scheduler: LRScheduler, supply: Supply, end: int) -> None:
        """Refuse a rate that the schedule overrules and, in a job with no run, a schedule that does not fit its length."""
        job = scheduler._job
        if job is None:
            return
        has_factors = self.args.learning_rate == 1 and len(set(scheduler._scales)) > 1
        if self._is_checked and not has_factors:
            arguments.check_learning_rate(self.args, self.schedules, end)
        if self._terms(supply) is None:
            job.lint(self.schedules, end - self.lag, "change max_steps or num_train_epochs")


def own_batches(trainer: Any) -> OtherLoader:
    """Describe the loader that the Trainer will make, as far as a subclass has left that to it."""
    args = trainer.args
    makers = [kind for kind in type(trainer).__mro__ if "get_train_dataloader" in vars(kind)]
    is_stock = all(kind.__module__ in ("regimen.transformers", "transformers.trainer") for kind in makers)
    if not is_stock or args.auto_find_batch_size or trainer.accelerator.split_batches:
        return OtherLoader(0, 0, 1, 0)
    # Processes that split a model, or a sequence, are one rank. transformers 4 may know none of these.
    sharing = math.prod(getattr(trainer, f"get_{kind}_size", lambda: 1)() for kind in ("tp", "cp", "sp"))
    ranks = max(1, args.world_size // sharing)
    samples = len(trainer.train_dataset) if hasattr(trainer.train_dataset, "__len__") else 0
    step = args.train_batch_size * ranks
    length = samples // step if args.dataloader_drop_last else math.ceil(samples / step)
    return OtherLoader(args.train_batch_size, samples, ranks, length)
