"""Finds out which data-parallel rank this process is."""

from __future__ import annotations

import operator
import os
import sys
from typing import Any, NamedTuple


class Ranks(NamedTuple):
    """One rank, and the number of all of them."""

    rank: int
    world_size: int


ALONE = Ranks(0, 1)


def _distributed() -> Any:
    """Return `torch.distributed` if it has a process group, and otherwise None. It imports nothing."""
    module = sys.modules.get("torch.distributed")
    return module if module is not None and module.is_available() and module.is_initialized() else None


def is_rank_zero() -> bool:
    """Tell whether this is the one process of a job that gives warnings."""
    if distributed := _distributed():
        return bool(distributed.get_rank() == 0)
    # torchrun's RANK settles it. Other launchers each tell a part, and one may run inside another.
    names = ["LOCAL_RANK", "NODE_RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK", "PMI_RANK"]
    if "RANK" in os.environ:
        names = ["RANK"]
    ranks = (os.environ.get(name, "").strip() for name in names)
    return not any(rank.isdecimal() and int(rank) > 0 for rank in ranks)


class RankReader:
    """Reads the ranks as late as it can, because a framework makes the process group after the loader."""

    # Stored pickles lack the attribute.
    given: tuple[int | None, int | None] = (None, None)

    def __init__(self, rank: int | None, world_size: int | None, group: Any) -> None:
        self._is_given = rank is not None or group is not None
        self._group = group
        self._known: Ranks | None = None
        self.given = (rank, world_size)
        if rank is None and world_size is None:
            return
        if rank is None or world_size is None:
            raise ValueError("give both rank and world_size, or neither")
        if group is not None:
            raise ValueError("give either group, or rank and world_size")
        self._known = Ranks(operator.index(rank), operator.index(world_size))
        if world_size < 1:
            raise ValueError(f"world_size must be at least 1, but is {world_size}")
        if not 0 <= rank < world_size:
            raise ValueError(f"rank must be from 0 to {world_size - 1}, but is {rank}")

    def take_from_framework(self, rank: int, world_size: int) -> None:
        """Use a framework's data-parallel ranks in place of those of the process group, unless the user gave any."""
        if not self._is_given:
            self._known = Ranks(rank, world_size)

    def known(self) -> Ranks | None:
        """Returns the ranks that were given or that a process group has told, or else None."""
        if self._known is None and (dist := _distributed()):
            rank = dist.get_rank(self._group)
            if rank < 0:
                raise ValueError("this process is not a member of the group that the loader was given")
            self._known = Ranks(rank, dist.get_world_size(self._group))
        return self._known

    def read(self) -> Ranks:
        """Returns the ranks. Without a process group the process is alone, unless its launcher says otherwise."""
        if known := self.known():
            return known
        for variable in ("WORLD_SIZE", "SLURM_NTASKS"):
            processes = os.environ.get(variable, "").strip()
            if processes.isdecimal() and int(processes) > 1:
                raise RuntimeError(
                    f"{variable} is {processes}, but there is no process group, so every process would get the "
                    "same batches; call torch.distributed.init_process_group before the loader is first used, "
                    "or give the loader rank and world_size"
                )
        return ALONE
