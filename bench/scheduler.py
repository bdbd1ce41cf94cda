"""Prints the table that compares a step of regimen's scheduler with one of torch's: scheduler.py CONFIG."""

import math
import sys
import time

import torch
from torch.optim.lr_scheduler import LambdaLR, LRScheduler

import regimen
import regimen.torch

STEPS = 100_000
WARMUP_STEPS = 1000
ROUNDS = 10


def cosine(step: int) -> float:
    if step < WARMUP_STEPS:
        return step / WARMUP_STEPS
    return 0.5 * (1 + math.cos(math.pi * (step - WARMUP_STEPS) / (STEPS - WARMUP_STEPS)))


def new_optimizer() -> torch.optim.Optimizer:
    return torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1e-3)


def microseconds_a_step(scheduler: LRScheduler) -> float:
    scheduler.optimizer.step()
    start = time.perf_counter()
    for _ in range(STEPS):
        scheduler.step()
    return 1e6 * (time.perf_counter() - start) / STEPS


def main(file: str) -> None:
    ours = theirs = math.inf
    for _ in range(ROUNDS):
        with regimen.load(file, {"lr.warmup_steps": WARMUP_STEPS, "lr.total_steps": STEPS}) as config:
            scheduler = regimen.torch.LRScheduler(new_optimizer(), config.build("lr"))
            ours = min(ours, microseconds_a_step(scheduler))
        theirs = min(theirs, microseconds_a_step(LambdaLR(new_optimizer(), cosine)))
    print("| Work | regimen | Peer | Its time | Times faster | Goal |\n|---|---|---|---|---|---|")
    print(
        f"| `scheduler.step()` | {ours:.3g} µs | `LambdaLR` | {theirs:.3g} µs | {theirs / ours:.3g} | 0.667 |"
    )


if __name__ == "__main__":
    main(sys.argv[1])
