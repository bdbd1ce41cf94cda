"""Prints the best time of one scheduler.step() in seconds: scheduler.py SIDE CONFIG, for regimen or torch."""

import importlib
import math
import sys
import time
from typing import Any

STEPS = 100_000
WARMUP_STEPS = 1000
ROUNDS = 5


def cosine(step: int) -> float:
    if step < WARMUP_STEPS:
        return step / WARMUP_STEPS
    return 0.5 * (1 + math.cos(math.pi * (step - WARMUP_STEPS) / (STEPS - WARMUP_STEPS)))


def new_scheduler(side: str, config: str) -> Any:
    torch = importlib.import_module("torch")
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1e-3)
    if side == "torch":
        return torch.optim.lr_scheduler.LambdaLR(optimizer, cosine)
    schedule = importlib.import_module("regimen").load(config).build("lr")
    return importlib.import_module("regimen.torch").LRScheduler(optimizer, schedule)


def time_step(scheduler: Any) -> float:
    scheduler.optimizer.step()
    start = time.perf_counter()
    for _ in range(STEPS):
        scheduler.step()
    return (time.perf_counter() - start) / STEPS


if __name__ == "__main__":
    side, config = sys.argv[1:]
    print(min(time_step(new_scheduler(side, config)) for _ in range(ROUNDS)))
