"""Setting an optimizer's learning rates from built schedules."""

import json
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, SupportsFloat

import torch
from torch import Tensor
from torch.optim import Optimizer

from .._config import Config
from .._errors import StateError
from .._schedule import Schedule, as_score
from .._state import pack_kind, unpack_kind
from ._accelerate_guard import Unpreparable
from ._groups import checked_scales, inferred_scales, separate_tensors
from ._lightning_guard import refuse_steps_by_epoch

# A plateau that has had no score by this step, or by the middle of the config's run, gets a warning.
_MOST_STEPS_UNSCORED = 10_000


class LRScheduler(torch.optim.lr_scheduler.LRScheduler, Unpreparable):
    """Sets an optimizer's rates from a built schedule, starting with those of step 0 at once.

    Parameter groups that all start at one rate follow the schedule itself. Otherwise each keeps the ratio of
    its first rate to the optimizer's default rate. `scales` gives each group's factor outright, and a list of
    schedules gives each group its own. A number stands for a constant schedule.

    `name` is the scheduler's name in the config's state. By default it is the schedule's key path.
    A plateau has no values before its latest score, so a scheduler that is made later starts at that step.

    `last_epoch` is the current step, as in torch's own schedulers.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        schedule: Schedule | float | Sequence[Schedule | float],
        *,
        scales: Sequence[SupportsFloat] | None = None,
        name: str | None = None,
    ) -> None:
        if not isinstance(name, str | None):
            raise TypeError(f"name must be a string, but is a {type(name).__name__}")
        if not isinstance(optimizer, Optimizer):
            raise TypeError(f"the first argument must be an optimizer, but is a {type(optimizer).__name__}")
        self._sources = _source_of_each_group(optimizer, schedule)
        if scales is not None:
            self._scales = checked_scales(optimizer, scales)
        elif isinstance(schedule, list | tuple):
            self._scales = [1.0] * len(self._sources)
        else:
            self._scales = inferred_scales(optimizer)
        self._schedules = list(dict.fromkeys(each for each in self._sources if isinstance(each, Schedule)))
        if any(each.config is not self._config for each in self._schedules):
            raise ValueError("the schedules of one scheduler must be built from one config")
        self._warning_step = self._find_warning_step()
        self._name = ", ".join(self._paths) if name is None else name
        self._advances = 0
        separate_tensors(optimizer)

        # torch's constructor takes a first step. The rates are set later, when a restored step is known.
        self._is_made = False
        super().__init__(optimizer)
        self._is_made = True
        self.last_epoch = max((each._first_step() for each in self._schedules), default=0)
        self._step_count = self.last_epoch + 1
        self._rates_at(self.last_epoch)  # An error must come before the config knows the scheduler.
        self._attach()
        self._move_to(self.last_epoch)

    def step(self, *, score: SupportsFloat | None = None) -> None:  # type: ignore[override]
        """Move on to the next step, and set its rates. A score already counts for those rates."""
        if not self._is_made:
            return
        if self._step_count == 1:
            refuse_steps_by_epoch()
        step = self.last_epoch + 1
        if score is not None:
            self._give(step, score)
        if self._step_count == 1:
            self._rates_at(step)  # An error must come before torch moves on.
            super().step()  # It warns if the optimizer has not stepped first.
        else:
            self._move_to(step)
            self._step_count += 1
        self._advances += 1
        if step >= self._warning_step:
            self._warn_if_unscored()

    def observe(self, score: SupportsFloat) -> None:
        """Give a score, and set the current step's rates again. All ranks must give the same score."""
        self._give(self.last_epoch, score)
        self._move_to(self.last_epoch)

    def get_lr(self) -> list[float | Tensor]:
        """Return the rates of the current step, one for each parameter group."""
        return [*self._rates_at(self.last_epoch)]

    def state_dict(self) -> dict[str, Any]:
        """Return the step, and the state of the plateaus in the schedules. The config's state has both too."""
        blocks = None
        if self._config is not None and self._follows_scores:
            blocks = json.loads(self._config._call("schedule.save", paths=self._paths))
        return pack_kind("scheduler", {**self._save(), "blocks": blocks})

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Take on what `state_dict` returned, and set the optimizer's rates. A `StateError` changes nothing."""
        saved = unpack_kind("scheduler", state_dict)
        blocks = saved.get("blocks")
        if self._config is not None and self._follows_scores:
            if blocks is None:
                raise StateError("cannot restore: the schedule follows scores, but the saved one did not")
            with self._config._blocks_restored(
                "schedule.restore", paths=self._paths, state=json.dumps(blocks)
            ):
                commit = self._prepare(saved, rebatch=False)
        elif blocks is not None:
            raise StateError("cannot restore: the saved schedule followed scores, but this one does not")
        else:
            commit = self._prepare(saved, rebatch=False)
        commit()
        self._advances += 1

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        self._attach()  # A copy of a scheduler comes with a copy of its config.

    @property
    def _follows_scores(self) -> bool:
        """Whether a score can change a rate, which tells a framework to pass scores on."""
        return any(schedule._follows_scores for schedule in self._schedules)

    @property
    def _config(self) -> Config | None:
        """The config of the schedules, or None if they are all numbers."""
        return self._schedules[0].config if self._schedules else None

    @property
    def _paths(self) -> list[str]:
        return [schedule.path for schedule in self._schedules]

    def _attach(self) -> None:
        if self._config is not None:
            self._config._attach("scheduler", self._name, self)

    def _save(self) -> Any:
        return {"step": self.last_epoch}

    def _prepare(self, saved: Any, *, rebatch: bool) -> Callable[[], None]:
        if not isinstance(saved, dict) or type(saved.get("step")) is not int:
            raise StateError(f"the state is damaged: it should have a step, but is {saved!r:.80}")
        step: int = saved["step"]
        if step < 0:
            raise StateError(f"the state is damaged: its step is {step}")
        try:
            rates = self._rates_at(step)
        except ValueError as error:
            raise StateError(f"step {step} has no rates: {error}") from None

        def commit() -> None:
            self._set_rates(step, rates)
            self._step_count = step + 1

        return commit

    def _give(self, step: int, score: SupportsFloat) -> None:
        number = as_score(score)
        for schedule in self._schedules:
            schedule.observe(step, number)

    def _check_groups(self) -> None:
        groups = len(self.optimizer.param_groups)
        if groups != len(self._sources):
            raise ValueError(
                f"the optimizer has {groups} parameter groups, but had {len(self._sources)} when the scheduler "
                "was made; add all groups first, or make a new scheduler and load this one's state into it"
            )

    def _rates_at(self, step: int) -> list[float]:
        self._check_groups()
        return [
            scale * (source(step) if isinstance(source, Schedule) else source)
            for source, scale in zip(self._sources, self._scales)
        ]

    def _move_to(self, step: int) -> None:
        """Make a step the current one, and set its rates. An error changes nothing."""
        self._set_rates(step, self._rates_at(step))

    def _set_rates(self, step: int, rates: list[Any]) -> None:
        for index, group in enumerate(self.optimizer.param_groups):
            current = group["lr"]
            # A compiled or captured optimizer holds on to its tensor. The first test is only the quicker one.
            if type(current) is not float and isinstance(current, Tensor):
                rates[index] = current.fill_(rates[index]).clone()
            else:
                group["lr"] = rates[index]
        self._last_lr = rates
        self.last_epoch = step

    def _find_warning_step(self) -> float:
        """Return the step by which a plateau should have had a score, or infinity if there is no plateau."""
        if not self._follows_scores:
            return math.inf
        run_steps: int = self._schedules[0]._describe()["run_steps"]
        return min(run_steps // 2 + 1, _MOST_STEPS_UNSCORED) if run_steps else _MOST_STEPS_UNSCORED

    def _warn_if_unscored(self) -> None:
        self._warning_step = math.inf
        for schedule in self._schedules:
            if schedule._follows_scores and not schedule._describe()["is_scored"]:
                warnings.warn(
                    f"the schedule {schedule.path} follows scores, but has had none in {self.last_epoch} steps; "
                    "give them with scheduler.observe(score) or scheduler.step(score=score)",
                    stacklevel=3,
                )


def _source_of_each_group(optimizer: Optimizer, schedule: object) -> list[Schedule | float]:
    groups = optimizer.param_groups
    if any(group.get("lr") is None for group in groups):
        raise ValueError("the optimizer has a parameter group with no rate to set; give it any lr")
    given = schedule if isinstance(schedule, list | tuple) else [schedule] * len(groups)
    if len(given) != len(groups):
        raise ValueError(
            f"there are {len(given)} schedules, but the optimizer has {len(groups)} parameter groups"
        )
    return [_as_source(each) for each in given]


def _as_source(schedule: object) -> Schedule | float:
    if isinstance(schedule, Schedule):
        return schedule
    if isinstance(schedule, int | float) and not isinstance(schedule, bool) and math.isfinite(schedule):
        return float(schedule)
    raise TypeError(f'the schedule must be a built one, as config.build("lr") gives, but is {schedule!r:.80}')
