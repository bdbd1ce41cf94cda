"""Refuses the training arguments that contradict a sampler, a mixture or a schedule."""

import dataclasses
import math
from typing import Any

from transformers import TrainingArguments

from regimen._errors import JobError
from regimen._schedule import Schedule
from regimen.torch._feed import Feed
from regimen.torch._step_feed import MixtureFeed, OnePassFeed

# A peak that lies between two steps is missed by about this share.
_PEAK_TOLERANCE = 1e-3


def given(args: TrainingArguments, name: str) -> Any:
    """Return the value of an argument, or None if that is the default of the arguments' own class."""
    default = next(field.default for field in dataclasses.fields(args) if field.name == name)
    value = getattr(args, name)
    return None if value == default else value


def check_for_schedule(args: TrainingArguments) -> None:
    """Refuse the arguments of the Trainer's own scheduler, which would be ignored."""
    if args.warmup_steps or getattr(args, "warmup_ratio", None):  # Only transformers 4 has the second.
        raise ValueError(
            "the schedule sets the rates; remove warmup_steps, and write the warm-up in the schedule"
        )
    if args.lr_scheduler_type != "linear" or args.lr_scheduler_kwargs:
        raise ValueError("the schedule sets the rates; remove lr_scheduler_type and lr_scheduler_kwargs")


def check_learning_rate(args: TrainingArguments, schedules: list[Schedule], steps: int) -> None:
    """Refuse a learning_rate that is neither the peak of a schedule in a job of so many steps, nor written as its rate."""
    rate = given(args, "learning_rate")
    if rate is None or not schedules:
        return
    peaks = [float(schedule._call("schedule.peak", step=steps)) for schedule in schedules]
    written = [each for schedule in schedules for each in _main_rates(schedule._call("values")["value"])]
    if not any(math.isclose(rate, each, rel_tol=_PEAK_TOLERANCE) for each in peaks + written):
        raise JobError(
            f"learning_rate is {rate:g}, but the schedule {schedules[0].path} sets the rates, and its peak is "
            f"{peaks[0]:g}; leave learning_rate out, and write the rate in the config"
        )


def _main_rates(value: Any) -> list[float]:
    """Return the parameters such as max_rate and initial_rate in a block, at any depth."""
    if isinstance(value, list):
        return [rate for item in value for rate in _main_rates(item)]
    if not isinstance(value, dict):
        return []
    own = [value.get(key) for key in ("rate", "max_rate", "base_rate", "initial_rate")]
    return [each for each in own if isinstance(each, int | float)] + _main_rates(list(value.values()))


def check_batches(args: TrainingArguments, feed: Feed) -> None:
    """Refuse a batch size or a seed that is not that of the block which makes the batches."""
    if (size := given(args, "per_device_train_batch_size")) is not None:
        sizes = {feed.batch_size}
        if isinstance(feed, MixtureFeed):
            sizes = {split["size"] for split in feed.splits(feed.step, feed.run.steps)} or {size}
        if sizes != {size}:
            actual = f"of {sizes.pop()}" if len(sizes) == 1 and 0 not in sizes else "whose size varies"
            raise JobError(
                f"per_device_train_batch_size is {size}, but {feed.name} makes batches {actual}; "
                "leave per_device_train_batch_size out, and write the size in the config"
            )
    if (seed := given(args, "data_seed")) is not None and seed != feed.seed:
        actual = "no seed" if feed.seed is None else f"the seed {feed.seed}"
        raise JobError(
            f"data_seed is {seed}, but {feed.name} orders the data, with {actual}; "
            "leave data_seed out, and write the seed in the config"
        )


def check_for_sampler(args: TrainingArguments, feed: Feed) -> None:
    """Refuse the arguments that would change the batches, or that need epochs where there are none."""
    if args.auto_find_batch_size:
        raise ValueError("the config sets the size of the batches; remove auto_find_batch_size")
    if args.dataloader_drop_last:
        raise ValueError("the config decides which samples are dropped; remove dataloader_drop_last")
    for option in ("eval_strategy", "save_strategy", "logging_strategy"):
        if isinstance(feed, OnePassFeed) and getattr(args, option) == "epoch":
            raise ValueError(f'{feed.kind} has no epochs; pass {option}="steps"')
