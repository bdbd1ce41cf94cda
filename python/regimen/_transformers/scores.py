"""Decides which evaluations count for a schedule, and turns their metrics into one score."""

import statistics
from collections.abc import Iterable, Mapping

from accelerate.utils import gather_object
from transformers import TrainerState, TrainingArguments

from regimen._schedule import Schedule


def is_due(args: TrainingArguments, state: TrainerState) -> bool:
    """Tell whether a job that never stops would evaluate after the latest step."""
    if args.eval_strategy == "steps":
        return state.global_step % state.eval_steps == 0 and state.global_step >= (args.eval_delay or 0)
    if args.eval_strategy == "epoch":
        epoch = float(state.epoch or 0)
        return epoch.is_integer() and epoch >= (args.eval_delay or 0)
    return False


def mean_score(args: TrainingArguments, metrics: Mapping[str, float]) -> float:
    """Return the mean of the chosen metric over the ranks, all of which must call this."""
    name = _metric_name(args)
    # Gathering comes first, so that a rank which lacks the metric leaves no other rank waiting.
    scores = gather_object([float(metrics[name]) if name in metrics else None])
    if None in scores:
        raise ValueError(
            f"the schedule needs a score, but not every rank's evaluation gave {name}; "
            f"set metric_for_best_model to one of {', '.join(metrics)}"
        )
    # This mean is exact, so a score that all ranks share does not depend on their number.
    return float(statistics.mean(scores))


def check_direction(args: TrainingArguments, schedules: Iterable[Schedule]) -> None:
    """Refuse a plateau that would read the score backwards."""
    name = _metric_name(args)
    higher_is_better = bool(args.greater_is_better)
    for schedule in schedules:
        for path, wants_higher in schedule._facts["higher_is_better"].items():
            if wants_higher == higher_is_better:
                continue
            raise ValueError(
                f"the plateau {path} takes a {'higher' if wants_higher else 'lower'} score as better, but the "
                f"Trainer takes a {'higher' if higher_is_better else 'lower'} {name} as better; "
                f'use plateau.v2 with mode = "{"max" if higher_is_better else "min"}", or name a score that '
                f"suits the plateau in metric_for_best_model and pass greater_is_better={wants_higher}"
            )


def _metric_name(args: TrainingArguments) -> str:
    return "eval_" + (args.metric_for_best_model or "loss").removeprefix("eval_")
