"""Fits the Trainer's datasets and its collator to a regimen loader."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from regimen._job.job import Job
from regimen.torch._seq_length import takes_seq_length

# The position of train_dataset among the arguments of Trainer, and of TRL's SFTTrainer.
_DATASET_POSITION = 3


def take_first_source(
    args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Put a mixture's first dataset in place of them all among a trainer's arguments. Return `args` and all of them."""
    if isinstance(sources := kwargs.get("train_dataset"), Mapping) and sources:
        kwargs["train_dataset"] = next(iter(sources.values()))
        return args, dict(sources)
    if len(args) > _DATASET_POSITION and isinstance(sources := args[_DATASET_POSITION], Mapping) and sources:
        first = next(iter(sources.values()))
        return (*args[:_DATASET_POSITION], first, *args[_DATASET_POSITION + 1 :]), dict(sources)
    return args, {}


def collator(trainer: Any, job: Job) -> Callable[..., Any]:
    """Return the Trainer's collator behind its removal of unused columns, which would hide a parameter seq_length."""
    is_needed = any(run.changes_seq_length for run in job.runs.values())
    if not takes_seq_length(trainer.data_collator, is_needed=is_needed):
        return trainer._get_collator_with_removed_columns(trainer.data_collator, description="Training")
    remove_columns = trainer._get_collator_with_removed_columns(list, description="Training")
    return functools.partial(_collate, remove_columns, trainer.data_collator)


def _collate(
    remove_columns: Callable[..., Any], collate: Callable[..., Any], rows: Any, seq_length: int = 0
) -> Any:
    rows = remove_columns(rows)
    return collate(rows, seq_length=seq_length) if seq_length else collate(rows)
