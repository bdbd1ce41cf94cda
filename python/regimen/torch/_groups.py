"""How the parameter groups of an optimizer relate to one schedule."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, SupportsFloat

from torch import Tensor
from torch.optim import Optimizer

# A rate in a float32 tensor differs by less than this share from the number that it was made of.
_TENSOR_ROUNDING = 1e-6

# The key under which a group that was added in mid-run has its ratio to the schedule. It is there so
# that a scheduler can tell such a group after the optimizer's own state has been loaded.
RATIO_KEY = "regimen_ratio"


def checked_scales(optimizer: Optimizer, scales: Sequence[SupportsFloat]) -> list[float]:
    """Return the user's scales as floats, if there is a usable one for each group."""
    groups = len(optimizer.param_groups)
    numbers = [float(scale) for scale in scales]
    if len(numbers) not in (groups, len(first_groups(optimizer))):
        raise ValueError(
            f"scales has {len(numbers)} numbers, but the optimizer has {groups} parameter groups"
        )
    if not all(0 <= number < math.inf for number in numbers):
        raise ValueError(f"scales must be finite and at least 0, but are {numbers}")
    return numbers


def first_groups(optimizer: Optimizer) -> list[dict[str, Any]]:
    """Return the groups that were not added in mid-run."""
    return [group for group in optimizer.param_groups if RATIO_KEY not in group]


class FirstRates(NamedTuple):
    """The rates that the groups of an optimizer had before any scheduler."""

    rates: list[Any]
    defaults: set[float | None]
    """The own rate of each optimizer that the groups are of."""

    @classmethod
    def of(cls, optimizer: Optimizer) -> "FirstRates":
        # An earlier scheduler, or a loaded checkpoint, has changed "lr" and left the first rate in "initial_lr".
        rates = [group.get("initial_lr", group["lr"]) for group in first_groups(optimizer)]
        own = default_rate(optimizer)
        return cls(
            [rate.clone() if isinstance(rate, Tensor) else rate for rate in rates],
            {None if own is None else float(own)},
        )

    def scales(self) -> list[float] | None:
        """Return each group's factor of the schedule, or None if the rates do not tell it."""
        rates = self.rates
        moving = [rate for rate in rates if rate != 0]
        if all(is_same_rate(rate, rates[0]) for rate in rates):
            return [1.0] * len(rates)
        if self.defaults == {1}:
            return [float(rate) for rate in rates]
        # If 0 is the default, a group at 0 may be one that was left to the schedule.
        if 0 not in self.defaults and all(is_same_rate(rate, moving[0]) for rate in moving):
            return [float(rate != 0) for rate in rates]
        return None


def inferred_scales(own: FirstRates, others: Sequence[tuple[FirstRates, list[float]]]) -> list[float]:
    """Return the scales of an optimizer's groups, beside other optimizers that follow the schedule by theirs."""
    taken = [scale for _, scales in others for scale in scales]
    all_rates = [rate for first, _ in others for rate in first.rates] + own.rates
    scales = FirstRates(all_rates, own.defaults.union(*(first.defaults for first, _ in others))).scales()
    if scales is None or scales[: len(taken)] != taken:
        subject = "the optimizers that follow this schedule" if others else "the parameter groups"
        raise ValueError(
            f"{subject} start at the rates {[float(rate) for rate in all_rates]}, and nothing tells which of them "
            "follows the schedule itself; pass scales to the scheduler, with the factor of the schedule for each "
            "group, or give the optimizer lr=1 and each group its factor"
        )
    return scales[len(taken) :]


def ratio_to_schedule(index: int, rate: Any, value: float) -> float:
    """Return the scale that gives a group its present rate, while the schedule has the given value."""
    if rate == 0:
        return 0.0
    if value <= 0 or not 0 < float(rate) < math.inf:
        raise ValueError(
            f"parameter group {index} was added or changed at the rate {float(rate):g} while the schedule is at "
            f"{value:g}, so it has no ratio to the schedule; leave its rate at the optimizer's default to follow the "
            "schedule itself, or add it before the scheduler is made and pass scales"
        )
    return float(rate) / value


def is_same_rate(one: Any, other: Any) -> bool:
    if isinstance(one, Tensor) or isinstance(other, Tensor):
        return one is not None and other is not None and math.isclose(one, other, rel_tol=_TENSOR_ROUNDING)
    return bool(one == other)


def innermost(optimizer: Any) -> Any:
    """Return the optimizer inside the wrappers of accelerate, Lightning and DeepSpeed."""
    for _ in range(8):  # A wrapper may name itself.
        inner = getattr(optimizer, "optimizer", None)
        if not hasattr(inner, "param_groups"):
            break
        optimizer = inner
    return optimizer


def _defaults(optimizer: Optimizer) -> dict[str, Any]:
    # DeepSpeed's optimizers have none of their own.
    return getattr(optimizer, "defaults", None) or getattr(innermost(optimizer), "defaults", {})


def default_rate(optimizer: Optimizer) -> Any:
    """Return the optimizer's own rate, or None if it tells none."""
    return _defaults(optimizer).get("lr")


def separate_tensors(optimizer: Optimizer) -> None:
    """Give each group a rate tensor of its own. The first group that holds a tensor keeps that one."""
    taken = set()
    # The defaults come last. They need a copy too, or filling a group's rate would change the default rate.
    for settings in [*optimizer.param_groups, _defaults(optimizer)]:
        rate = settings.get("lr")
        if isinstance(rate, Tensor):
            if id(rate) in taken:
                settings["lr"] = rate.clone()
            taken.add(id(rate))


def hook_into(optimizer: Optimizer, after_load: Callable[[], None], after_adding: Callable[[], None]) -> None:
    """Have an optimizer call one function after it has loaded a state, and another after it has gained a group."""
    inner = innermost(optimizer)
    if not hasattr(inner, "_optimizer_load_state_dict_post_hooks"):
        return  # torch's constructor has not run, so the scheduler's next step has to do.
    inner.register_load_state_dict_post_hook(lambda _: after_load())
    add = inner.add_param_group

    def add_param_group(param_group: dict[str, Any]) -> None:
        add(param_group)
        after_adding()

    # torch has no hook for this. A pickle of the optimizer leaves the attribute out, as it does the hooks.
    inner.add_param_group = add_param_group
