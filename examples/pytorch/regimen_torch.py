"""Gives PyTorch its batches and its learning rate from a regimen config.

Copy this file into your project. It needs the standard library, and the
regimen binary on PATH or in the variable REGIMEN.
"""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypedDict


class RegimenError(RuntimeError):
    """regimen refused the config, the data or the call. The text is its own."""


@dataclass(frozen=True)
class Config:
    """A config file, with flags such as ("--set", "seed=1") for every call."""

    path: str | os.PathLike[str]
    flags: Sequence[str] = ()

    def run(self, command: str, *args: str) -> str:
        """Runs a command on the config, and returns what it prints."""
        binary = os.environ.get("REGIMEN", "regimen")
        call = [binary, command, os.fspath(self.path), *args, *self.flags]
        done = subprocess.run(call, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise RegimenError(done.stderr.strip())
        if done.stderr:  # It names any samples that are dropped.
            warnings.warn(done.stderr.strip(), stacklevel=2)
        return done.stdout

    def resolve(self) -> dict[str, Any]:
        """Returns the checked config, with references and defaults filled in."""
        values: dict[str, Any] = json.loads(self.run("resolve", "--format", "json"))
        return values


class SamplerState(TypedDict):
    """Where a run is in its data. It is the same on all ranks."""

    epoch: int
    legs: list[list[int]]  # [ranks, batches that each took]
    digest: str


class BatchSampler:
    """A DataLoader's batch_sampler that resumes mid-epoch on any number of ranks.

    A DataLoader fetches ahead of training, so call advance() after each batch
    that has been trained on. Iterating gives the batches from there on.
    """

    def __init__(self, config: Config, rank: int = 0, world_size: int = 1, args: Sequence[str] = ()) -> None:
        """args go to `regimen batches`: the sampler's block, or --data, for example."""
        self._config, self._args = config, args
        self._rank, self._world_size = rank, world_size
        self._move_to(0, [])

    def _plan(self, epoch: int, legs: list[list[int]], rank: int, world_size: int) -> str:
        args = [f"--epoch={epoch}", f"--rank={rank}", f"--world-size={world_size}"]
        args += [f"--resume={ranks}:{batches}" for ranks, batches in legs]
        return self._config.run("batches", *self._args, *args)

    def _move_to(self, epoch: int, legs: list[list[int]], digest: str = "") -> None:
        plan = self._plan(epoch, legs, self._rank, self._world_size)
        self._batches: list[list[int]] = [json.loads(line) for line in plan.splitlines()]
        self.epoch, self._legs, self._taken, self._digest = epoch, legs, 0, digest

    def _digest_of(self, epoch: int, world_size: int) -> str:
        """Other data or parameters show in the batches that rank 0 started with."""
        return hashlib.sha256(self._plan(epoch, [], 0, world_size).encode()).hexdigest()

    def __iter__(self) -> Iterator[list[int]]:
        return iter(self._batches[self._taken :])

    def __len__(self) -> int:
        return len(self._batches) - self._taken

    def advance(self) -> None:
        """Counts one batch as trained on."""
        if not len(self):
            raise RegimenError("the epoch has no batch left; call next_epoch()")
        self._taken += 1

    def next_epoch(self) -> None:
        """Moves to the start of the next epoch."""
        self._move_to(self.epoch + 1, [])

    def state_dict(self) -> SamplerState:
        """Returns the position, for a checkpoint."""
        legs = [*self._legs, [self._world_size, self._taken]]
        self._digest = self._digest or self._digest_of(self.epoch, legs[0][0])
        return {"epoch": self.epoch, "legs": legs, "digest": self._digest}

    def load_state_dict(self, state: SamplerState) -> None:
        """Moves to a position that was saved on any number of ranks."""
        if self._digest_of(state["epoch"], state["legs"][0][0]) != state["digest"]:
            raise RegimenError("the checkpoint is of other data, or of another sampler")
        self._move_to(state["epoch"], state["legs"], state["digest"])


class Optimizer(Protocol):
    """What a schedule needs of a torch optimizer."""

    param_groups: list[dict[str, Any]]


class Schedule:
    """The values of a schedule that follows no scores, fetched some thousands at a time."""

    _CHUNK = 10_000

    def __init__(self, config: Config, block: str) -> None:
        self._config, self._block = config, block
        self._values: dict[int, float] = {}

    def __call__(self, step: int) -> float:
        if step not in self._values:
            span = (f"--from-step={step}", f"--steps={step + self._CHUNK}")
            rows = self._config.run("eval", self._block, *span, "--format=csv")
            pairs = (row.split(",") for row in rows.splitlines()[1:])
            self._values = {int(at): float(value) for at, value in pairs}
        return self._values[step]

    def apply(self, optimizer: Optimizer, step: int) -> None:
        """Sets the optimizer's learning rate to the value at a step."""
        for group in optimizer.param_groups:
            group["lr"] = self(step)
