"""How the parameter groups of an optimizer relate to one schedule."""

import math
from collections.abc import Sequence
from typing import Any, SupportsFloat

from torch import Tensor
from torch.optim import Optimizer

# A rate in a float32 tensor differs by less than this share from the number that it was made of.
_TENSOR_ROUNDING = 1e-6


def checked_scales(optimizer: Optimizer, scales: Sequence[SupportsFloat]) -> list[float]:
    """Return the user's scales as floats, if there is a usable one for each group."""
    groups = len(optimizer.param_groups)
    numbers = [float(scale) for scale in scales]
    if len(numbers) != len(optimizer.param_groups):
        raise ValueError(
            f"scales has {len(numbers)} numbers, but the optimizer has {groups} parameter groups"
        )
    if not all(0 <= number < math.inf for number in numbers):
        raise ValueError(f"scales must be finite and at least 0, but are {numbers}")
    return numbers


def inferred_scales(optimizer: Optimizer) -> list[float]:
    """Return the ratio of each group's first rate to the optimizer's default, or ones if all start alike."""
    # An earlier scheduler, or a loaded checkpoint, has changed "lr" and left the first rate in "initial_lr".
    rates = [group.get("initial_lr", group["lr"]) for group in optimizer.param_groups]
    if all(_is_same_rate(rate, rates[0]) for rate in rates):
        return [1.0] * len(rates)
    default = optimizer.defaults.get("lr")
    if default is None or default == 0 or not any(_is_same_rate(rate, default) for rate in rates):
        raise ValueError(
            f"the parameter groups start at the rates {[float(rate) for rate in rates]}, and the optimizer's "
            f"default rate of {default} does not tell which of them follows the schedule itself; "
            "pass scales, with the factor of the schedule for each group"
        )
    return [1.0 if _is_same_rate(rate, default) else float(rate) / float(default) for rate in rates]


def _is_same_rate(one: Any, other: Any) -> bool:
    if isinstance(one, Tensor) or isinstance(other, Tensor):
        return math.isclose(float(one), float(other), rel_tol=_TENSOR_ROUNDING)
    return bool(one == other)


def separate_tensors(optimizer: Optimizer) -> None:
    """Give each group a rate tensor of its own. The first group that holds a tensor keeps that one."""
    taken = set()
    # The defaults come last. They need a copy too, or filling a group's rate would change the default rate.
    for settings in [*optimizer.param_groups, optimizer.defaults]:
        rate = settings.get("lr")
        if isinstance(rate, Tensor):
            if id(rate) in taken:
                settings["lr"] = rate.clone()
            taken.add(id(rate))
