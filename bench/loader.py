"""Prints the table for an epoch of regimen's loader beside torch's, with its config in the working directory."""

import importlib
import time
from pathlib import Path
from typing import Any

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
    # The sides take turns, so that a slow spell of a shared machine hits both.
    turns = [(time_epoch(ours, epoch), time_epoch(torchs, epoch)) for epoch in range(TURNS)]
    our_time, their_time = map(min, zip(*turns, strict=True))
    print("| Work in Python | regimen | Peer | Its time | Times faster | Goal |\n|---|---|---|---|---|---|")
    print(
        f"| A loader's epoch under `random.v1` | {our_time * 1000:.3g} ms | `DistributedSampler` "
        f"| {their_time * 1000:.3g} ms | {their_time / our_time:.3g} | {1 / 1.1:.3g} |"
    )


if __name__ == "__main__":
    main()
