"""Prints the table that compares a step of regimen's scheduler with one of torch's."""

import itertools
import math
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from bench.common import HEADER, best_of, print_row
from torch.optim.lr_scheduler import LambdaLR, LRScheduler

import regimen
import regimen.torch

STEPS = 100_000
WARMUP_STEPS = 1000
STEPS_WITH_BATCHES = 20
ROUNDS = 10
# The schedule to step through, and the run that the job is checked against. Overrides set the two lengths.
CONFIG = """run = { "@runs" = "run.v1", steps = 2, batch_size = 8 }
sampler = { "@samplers" = "random.v1", batch_size = 8 }
lr = { "@schedules" = "warmup_cosine.v1", max_rate = 1e-3, warmup_steps = 1, total_steps = "${calc: steps(run)}" }"""


def cosine(step: int) -> float:
    if step < WARMUP_STEPS:
        return step / WARMUP_STEPS
    return 0.5 * (1 + math.cos(math.pi * (step - WARMUP_STEPS) / (STEPS - WARMUP_STEPS)))


def new_optimizer() -> torch.optim.Optimizer:
    return torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1e-3)


def seconds_a_step(scheduler: LRScheduler, batches: Iterator[object]) -> float:
    """Only the first steps take a batch, since the check of the job looks at those, and loading is not timed here."""
    scheduler.optimizer.step()
    seconds = 0.0
    for steps in [1] * STEPS_WITH_BATCHES + [STEPS - STEPS_WITH_BATCHES]:
        next(batches)
        start = time.perf_counter()
        for _ in range(steps):
            scheduler.step()
        seconds += time.perf_counter() - start
    return seconds / STEPS


def our_seconds() -> float:
    with regimen.load("cosine.toml", {"lr.warmup_steps": WARMUP_STEPS, "run.steps": STEPS}) as config:
        scheduler = regimen.torch.LRScheduler(new_optimizer(), config.build("lr"))
        loader = regimen.torch.DataLoader(range(1000), config.build("sampler"))
        return seconds_a_step(scheduler, iter(loader))


def main() -> None:
    Path("cosine.toml").write_text(CONFIG)
    seconds = best_of(
        ROUNDS, our_seconds, lambda: seconds_a_step(LambdaLR(new_optimizer(), cosine), itertools.count())
    )
    print(HEADER)
    print_row("`scheduler.step()`, with the checks of the job", "`LambdaLR`", seconds, 1 / 1.2)


if __name__ == "__main__":
    main()
