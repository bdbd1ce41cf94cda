"""Prints the table for an epoch of regimen's loader beside torch's, with its config in the working directory."""

import importlib
import itertools
import time
from pathlib import Path
from typing import Any

from bench.common import HEADER, best_of, print_row

SAMPLES = 1_000_000
BATCH_SIZE = 32
RANKS = 8
TURNS = 20


def time_epoch(loader: Any, epoch: int) -> float:
    start = time.perf_counter()
    loader.sampler.set_epoch(epoch)
    count = sum(len(batch) for batch in loader)
    seconds = time.perf_counter() - start
    assert count == SAMPLES // RANKS
    return seconds


def main() -> None:
    data = importlib.import_module("torch.utils.data")
    Path("sampler.toml").write_text(f'"@samplers" = "random.v1"\nbatch_size = {BATCH_SIZE}')
    sampler = importlib.import_module("regimen").load("sampler.toml").build("")
    dataset = range(SAMPLES)
    ours = importlib.import_module("regimen.torch").DataLoader(dataset, sampler, rank=0, world_size=RANKS)
    torchs = data.DataLoader(dataset, BATCH_SIZE, sampler=data.DistributedSampler(dataset, RANKS, 0))
    our_epochs, their_epochs = itertools.count(), itertools.count()
    seconds = best_of(
        TURNS, lambda: time_epoch(ours, next(our_epochs)), lambda: time_epoch(torchs, next(their_epochs))
    )
    print(HEADER)
    print_row("A loader's epoch under `random.v1`", "`DistributedSampler`", seconds, 1 / 1.1)


if __name__ == "__main__":
    main()
