"""Keeps accelerate from wrapping a loader or a scheduler."""

from typing import TYPE_CHECKING


class Unpreparable:
    """An object for which `Accelerator.prepare` raises an error."""

    # A type checker that saw this method would accept any attribute. A property would also raise in a debugger.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            # accelerate asks for this mark first, when it is about to wrap an object.
            if name == "_is_accelerate_prepared":
                raise TypeError(
                    f"accelerate must not prepare regimen's {type(self).__name__}: it would shard a loader's "
                    "batches again, and step a scheduler once for each process; "
                    "prepare only the model and the optimizer"
                )
            return object.__getattribute__(self, name)
