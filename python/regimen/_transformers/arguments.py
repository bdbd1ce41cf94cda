"""Refuses the training arguments that contradict a sampler, a mixture or a schedule."""

from transformers import TrainingArguments


def check_for_schedule(args: TrainingArguments) -> None:
    """Refuse the arguments of the Trainer's own scheduler, which would be ignored."""
    if args.warmup_steps:
        raise ValueError(
            "the schedule sets the rates; remove warmup_steps, and write the warm-up in the schedule"
        )
    if args.lr_scheduler_type != "linear" or args.lr_scheduler_kwargs:
        raise ValueError("the schedule sets the rates; remove lr_scheduler_type and lr_scheduler_kwargs")


def check_for_sampler(args: TrainingArguments) -> None:
    """Refuse the arguments that would change the batches."""
    if args.auto_find_batch_size:
        raise ValueError("the config sets the size of the batches; remove auto_find_batch_size")
    if args.dataloader_drop_last:
        raise ValueError("the config decides which samples are dropped; remove dataloader_drop_last")


def check_for_mixture(args: TrainingArguments, *, steps: int, counts: set[int]) -> None:
    """Refuse arguments that do not fit a run of so many steps, whose steps left have these counts of microbatches."""
    if args.max_steps > steps:
        raise ValueError(
            f"max_steps is {args.max_steps}, but the mixture's run has {steps} steps; "
            "remove max_steps, or make the run longer"
        )
    for option in ("eval_strategy", "save_strategy", "logging_strategy"):
        if getattr(args, option) == "epoch":
            raise ValueError(f'a mixture has no epochs; pass {option}="steps"')
    if len(counts) > 1:
        raise ValueError(
            f"the run's steps have from {min(counts)} to {max(counts)} microbatches on each rank, but the "
            "Trainer accumulates a fixed number; keep the batch size fixed, or leave micro_batch_size out "
            "of the run, so that each step is one microbatch"
        )
    for count in counts - {args.gradient_accumulation_steps}:
        raise ValueError(
            f"each step of the run has {count} microbatches on each rank, but the Trainer accumulates "
            f"{args.gradient_accumulation_steps}; pass gradient_accumulation_steps={count}, "
            "or change the run's micro_batch_size"
        )
