"""Decides which evaluations count for a schedule, and turns their metrics into one score."""

import statistics
from collections.abc import Mapping

from accelerate.utils import gather_object
from transformers import TrainerState, TrainingArguments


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
    name = "eval_" + (args.metric_for_best_model or "loss").removeprefix("eval_")
    # Gathering comes first, so that a rank which lacks the metric leaves no other rank waiting.
    scores = gather_object([float(metrics[name]) if name in metrics else None])
    if None in scores:
        raise ValueError(
            f"the schedule needs a score, but not every rank's evaluation gave {name}; "
            f"set metric_for_best_model to one of {', '.join(metrics)}"
        )
    # This mean is exact, so a score that all ranks share does not depend on their number.
    return float(statistics.mean(scores))
