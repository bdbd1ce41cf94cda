"""Setting an optimizer's learning rates from built schedules."""

import gc
import json
import math
import warnings
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, SupportsFloat

import torch
from torch import Tensor
from torch.optim import Optimizer

from regimen import _blocks
from regimen._errors import JobError, StateError
from regimen._job.job import Job, Watches, job_of
from regimen._objects import Owner
from regimen._parts import Leeway
from regimen._schedule import Schedule, as_score
from regimen._state import pack_kind, unpack_kind

from . import _groups, _past
from ._accelerate_guard import Unpreparable
from ._callers import refuse_steps_by_epoch

# A plateau that has had no score by this step, or by the middle of the config's run, gets a warning.
_MOST_STEPS_UNSCORED = 10_000


class LRScheduler(torch.optim.lr_scheduler.LRScheduler, Unpreparable):
    """Sets an optimizer's rates from a built schedule, starting with those of step 0 at once.

    Parameter groups that all start at one rate follow the schedule itself, and a group at 0 stays there. If the
    optimizer's own rate is 1, the groups' rates are factors. Otherwise `scales` must give each group's factor.
    A list of schedules gives each group its own, and a number stands for a constant schedule.

    As it steps, the scheduler checks the loop against the config's run, unless `check` is false.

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
        check: bool = True,
    ) -> None:
        if not isinstance(name, str | None):
            raise TypeError(f"name must be a string, but is a {type(name).__name__}")
        if not isinstance(optimizer, Optimizer):
            raise TypeError(f"the first argument must be an optimizer, but is a {type(optimizer).__name__}")
        self._sources = _source_of_each_group(optimizer, schedule)
        self._schedules = list(dict.fromkeys(each for each in self._sources if isinstance(each, Schedule)))
        if any(each.config is not self._config for each in self._schedules):
            raise ValueError("the schedules of one scheduler must be built from one config")
        self._first_rates: _groups.FirstRates | None = None
        if scales is not None:
            self._scales = _groups.checked_scales(optimizer, scales)[: len(self._sources)]
        elif isinstance(schedule, list | tuple):
            self._scales = [1.0] * len(self._sources)
        else:
            self._first_rates = _groups.FirstRates.of(optimizer)
            self._scales = self._infer_scales(optimizer, self._first_rates)
        # The one source of all groups, if they have only one. Only then can a group be added.
        self._only_source = self._sources[0] if len(set(self._sources)) == 1 else None
        # The ratio of each group that was added in mid-run, by its index. A restored one may wait for its group.
        self._ratios: dict[int, float] = {}
        self._value = 0.0
        self._warning_step = self._find_warning_step()
        self._checking_step = math.inf
        self._is_checked = check
        self._watches: Watches | None = None
        self._name = ", ".join(self._paths) if name is None else name
        self._advances = 0
        self._steps_taken = 0
        self._has_started_afresh = False
        _groups.separate_tensors(optimizer)

        # torch's constructor takes a first step. The rates are set later, when a restored step is known.
        self._is_made = False
        super().__init__(optimizer)
        self._is_made = True
        self.last_epoch = max((each._first_step() for each in self._schedules), default=0)
        self._step_count = self.last_epoch + 1
        self._take_marked_groups()
        self._rates_at(self.last_epoch)  # An error must come before the config knows the scheduler.
        self._attach()
        self._set_rates(self.last_epoch, self._rates_at(self.last_epoch))

    def step(self, *, score: SupportsFloat | None = None) -> None:  # type: ignore[override]
        """Move on to the next step, and set its rates. A score already counts for those rates."""
        if not self._is_made:
            return
        step = self.last_epoch + 1
        if step >= self._checking_step:
            self._check(step)
        if self._ratios or len(self.optimizer.param_groups) != len(self._scales):
            self._follow_added_groups()
        if score is not None:
            self._give(step, score)
        rates = self._rates_at(step)  # An error must come before anything moves on.
        if self._step_count == 1:
            refuse_steps_by_epoch()
            super().step()  # It warns if the optimizer has not stepped first.
        else:
            self._step_count += 1
        self._set_rates(step, rates)
        self._advances += 1
        self._steps_taken += 1
        if step >= self._warning_step:
            self._warn_if_unscored()

    def observe(self, score: SupportsFloat) -> None:
        """Give a score, and set the current step's rates again. All ranks must give the same score."""
        self._follow_added_groups()
        self._give(self.last_epoch, score)
        self._set_rates(self.last_epoch, self._rates_at(self.last_epoch))

    def get_lr(self) -> list[float | Tensor]:
        """Return the rates of the current step, one for each parameter group."""
        return [*self._rates_at(self.last_epoch)[1]]

    def state_dict(self) -> dict[str, Any]:
        """Return the step, and the state of the plateaus in the schedules. The config's state has both too."""
        blocks = None
        if self._config is not None and self._follows_scores:
            blocks = json.loads(self._config._session.call("save", paths=self._paths))
        return pack_kind("scheduler", {**self._save(), "blocks": blocks})

    def load_state_dict(
        self, state_dict: Mapping[str, Any], *, reschedule: bool = False, fresh: Iterable[str] = ()
    ) -> None:
        """Take on what `state_dict` returned, and set the optimizer's rates. A `StateError` changes nothing.

        `reschedule` and `fresh` are as for `Config.load_state_dict`. What that or a framework was given holds here too.
        """
        saved = unpack_kind("scheduler", state_dict)
        leeway = Leeway.of(False, reschedule, fresh)
        config = self._config
        if config is not None:
            given = config._parts.leeway
            leeway = Leeway(False, reschedule or given.reschedule, leeway.fresh | given.fresh)
        try:
            self._prepare_with_blocks(saved, leeway)()
        except StateError:
            if self._name not in leeway.fresh:
                raise
            self._start_afresh(saved)
        if config is not None:
            config._parts.note_own_state(self)
        self._advances += 1

    def _prepare_with_blocks(self, saved: dict[str, Any], leeway: Leeway) -> Callable[[], None]:
        blocks = saved.get("blocks")
        if self._config is None or not self._follows_scores:
            if blocks is not None:
                raise StateError("cannot restore: the saved schedule followed scores, but this one does not")
            return self._prepare(saved, leeway)
        if blocks is None:
            raise StateError("cannot restore: the schedule follows scores, but the saved one did not")
        with self._config._session.blocks_restored(json.dumps(blocks), self._paths):
            return self._prepare(saved, leeway)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_watches"}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes, _watches=None)
        # A copy of a scheduler comes with a copy of its config.
        self._attach(is_copy=True)

    @property
    def _follows_scores(self) -> bool:
        """Whether a score can change a rate, which tells a framework to pass scores on."""
        return any(schedule._follows_scores for schedule in self._schedules)

    @property
    def _config(self) -> Owner | None:
        """The config of the schedules, or None if they are all numbers."""
        return self._schedules[0].config if self._schedules else None

    @property
    def _paths(self) -> list[str]:
        return [schedule.path for schedule in self._schedules]

    @property
    def _job(self) -> Job | None:
        return None if self._config is None else job_of(self._config)

    def _infer_scales(self, optimizer: Optimizer, own: _groups.FirstRates) -> list[float]:
        """Return the groups' scales by their first rates. The groups of other optimizers on the schedule count too."""

        def others() -> list[tuple[_groups.FirstRates, list[float]]]:
            ours = {id(each) for group in optimizer.param_groups for each in group["params"]}
            return [
                (other._first_rates, other._scales[: len(other._first_rates.rates)])
                for other in (self._job.schedulers if self._job else [])
                if isinstance(other, LRScheduler)
                and other._first_rates
                and other._schedules == self._schedules
                # An optimizer of the same parameters has been replaced by this one.
                if not any(
                    id(each) in ours for group in other.optimizer.param_groups for each in group["params"]
                )
            ]

        try:
            return _groups.inferred_scales(own, others())
        except ValueError:
            gc.collect()  # A scheduler that the program has dropped does not count.
        return _groups.inferred_scales(own, others())

    def _attach(self, *, is_copy: bool = False) -> None:
        if self._config is not None:
            self._config._parts.attach(("scheduler", self._name), self, is_copy=is_copy)
            self._tell_job(is_copy=is_copy)
        _groups.hook_into(self.optimizer, _weakly(self._after_optimizer_load), _weakly(self._after_new_group))

    def _tell_job(self, *, is_copy: bool = False) -> None:
        if self._job is not None:
            self._job.place_scheduler(self, is_copy=is_copy)
            self._checking_step = 0

    def _check(self, step: int) -> None:
        assert self._config is not None
        self._config._parts.refuse_if_renamed(self)
        self._checking_step = job_of(self._config).check_step(self, step)

    def _save(self) -> Any:
        return self._save_later()()

    def _save_later(self) -> Callable[[], Any]:
        self._follow_added_groups()
        step = self.last_epoch
        added = (
            {"added": {str(index): ratio for index, ratio in self._ratios.items()}} if self._ratios else {}
        )
        return lambda: {"step": step, **added, **_past.describe(self._schedules, step)}

    def _prepare(self, saved: Any, leeway: Leeway) -> Callable[[], None]:
        if not isinstance(saved, dict) or type(saved.get("step")) is not int:
            raise StateError(f"the state is damaged: it should have a step, but is {saved!r:.80}")
        step: int = saved["step"]
        if step < 0:
            raise StateError(f"the state is damaged: its step is {step}")
        try:
            ratios = {int(index): float(ratio) for index, ratio in saved.get("added", {}).items()}
        except (AttributeError, TypeError, ValueError):
            raise StateError(f"the state is damaged: its added groups are {saved['added']!r:.80}") from None
        try:
            self._rates_at(step)
            if not leeway.reschedule:
                _past.refuse_edit(self._schedules, saved)
        except StateError:
            raise
        except ValueError as error:
            raise StateError(f"step {step} has no rates: {error}") from None
        return lambda: self._restore(step, ratios)

    def _restore(self, step: int, ratios: dict[int, float]) -> None:
        self._ratios |= ratios
        self._take_known_groups()
        self._set_rates(step, self._rates_at(step))
        self._step_count = step + 1
        self._tell_job()

    def _start_afresh(self, saved: Any) -> None:
        if self._config is not None and self._follows_scores:
            _blocks.forget_scores(self._config._session, self._paths)
        self._has_started_afresh = True
        self._restore(0, {})

    def _give(self, step: int, score: SupportsFloat) -> None:
        number = as_score(score)
        for schedule in self._schedules:
            schedule.observe(step, number)

    def _rates_at(self, step: int) -> tuple[float, list[Any]]:
        """Return the first group's schedule at a step, and the rate of each group that the scheduler knows."""
        source = self._only_source
        if type(source) is Schedule:  # This runs at every step, so the usual case has a short way.
            value = source.__call__(step)  # CPython calls a method much faster than an instance.
            rates = [value * scale for scale in self._scales]
            lowest = value
        else:
            values = [each(step) if isinstance(each, Schedule) else each for each in self._sources]
            value = values[0]
            # The groups beyond the sources were added, and follow the one source that all then have.
            rates = [values[min(index, len(values) - 1)] * scale for index, scale in enumerate(self._scales)]
            lowest = min(values)
        if lowest < 0:
            rates = self._without_negative(step, lowest, rates)
        return value, rates

    def _without_negative(self, step: int, lowest: float, rates: list[float]) -> list[float]:
        # A job that has reached its end must be able to save, whatever the schedule says from there on.
        if self._job is None or not self._job.is_over(self, step):
            raise JobError(
                f"the schedule {', '.join(self._paths)} is {lowest:g} at step {step}, and a negative rate would climb "
                'the loss; make the schedule as long as the job, or put it inside "clamp.v1" with min = 0'
            )
        return [max(0.0, rate) for rate in rates]

    def _set_rates(self, step: int, found: tuple[float, list[Any]]) -> None:
        """Make a step the current one, with what `_rates_at` gave for it."""
        self._value, rates = found
        groups = self.optimizer.param_groups
        for index, rate in enumerate(rates if len(rates) <= len(groups) else rates[: len(groups)]):
            group = groups[index]
            current = group["lr"]
            # A compiled or captured optimizer holds on to its tensor. The first test is only the quicker one.
            if type(current) is not float and isinstance(current, Tensor):
                rates[index] = current.fill_(rate).clone()
            else:
                group["lr"] = rate
        self._last_lr = rates
        self.last_epoch = step

    # A group that is added in mid-run keeps a ratio to the schedule.

    def _set_ratio(self, index: int, ratio: float) -> None:
        self._ratios[index] = self.optimizer.param_groups[index][_groups.RATIO_KEY] = ratio
        self._scales[index : index + 1] = [ratio]

    def _take_marked_groups(self) -> None:
        """Take the ratios that the optimizer's groups have, as they do once its state is loaded."""
        for index, group in enumerate(self.optimizer.param_groups):
            if _groups.RATIO_KEY in group:
                self._ratios[index] = group[_groups.RATIO_KEY]
        self._take_known_groups()

    def _take_known_groups(self) -> None:
        """Give their scales to the groups whose ratio is restored, or that are at the optimizer's default rate."""
        if self._only_source is None:
            return
        default = _groups.default_rate(self.optimizer)
        for index, group in enumerate(self.optimizer.param_groups):
            if index in self._ratios:
                self._set_ratio(index, self._ratios[index])
            elif index == len(self._scales) and _groups.is_same_rate(group["lr"], default):
                self._set_ratio(index, 1.0)
            elif index == len(self._scales):
                break  # Its ratio depends on the step, which a restored state may yet change.
        _groups.separate_tensors(self.optimizer)

    def _follow_added_groups(self) -> None:
        """Give a ratio to each group that is new, or whose rate the user has set, since the rates were last set."""
        groups = self.optimizer.param_groups
        known = len(self._scales)
        if len(groups) < known or len(groups) > known and self._only_source is None:
            raise ValueError(
                f"the optimizer has {len(groups)} parameter groups, but had {known} when the scheduler "
                "was made; add all groups first, or make a new scheduler and load this one's state into it"
            )
        for index, last in enumerate(self._last_lr):
            if index in self._ratios and not _groups.is_same_rate(groups[index]["lr"], last):
                self._set_ratio(index, _groups.ratio_to_schedule(index, groups[index]["lr"], self._value))
        while len(self._scales) < len(groups):
            self._take_known_groups()
            if (index := len(self._scales)) < len(groups):
                self._set_ratio(index, _groups.ratio_to_schedule(index, groups[index]["lr"], self._value))
        if len(groups) > known:
            self._set_rates(self.last_epoch, self._rates_at(self.last_epoch))

    def _after_new_group(self) -> None:
        known = len(self._scales)
        self._take_known_groups()
        for group, scale in zip(self.optimizer.param_groups[known:], self._scales[known:]):
            rate = self._value * scale
            group["lr"] = group["lr"].fill_(rate) if isinstance(group["lr"], Tensor) else rate
            self._last_lr = [*self._last_lr, rate]

    def _after_optimizer_load(self) -> None:
        if self._config is not None and self._config._session.is_closed:
            return
        self._take_marked_groups()
        self._set_rates(self.last_epoch, self._rates_at(self.last_epoch))

    def _find_warning_step(self) -> float:
        """Return the step by which a plateau should have had a score, or infinity if there is no plateau."""
        if self._job is None or not self._follows_scores:
            return math.inf
        run_steps = max((run.steps for run in self._job.runs.values()), default=0)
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


def _weakly(method: Callable[[], None]) -> Callable[[], None]:
    """Return a function that calls a method for as long as something else keeps its object alive."""
    reference = weakref.WeakMethod(method)

    def call() -> None:
        if (alive := reference()) is not None:
            alive()

    return call


def _source_of_each_group(optimizer: Optimizer, schedule: object) -> list[Schedule | float]:
    groups = optimizer.param_groups
    if any(group.get("lr") is None for group in groups):
        raise ValueError("the optimizer has a parameter group with no rate to set; give it any lr")
    if not isinstance(schedule, list | tuple):
        return [_as_source(schedule)] * len(_groups.first_groups(optimizer))
    if len(schedule) != len(groups):
        raise ValueError(
            f"there are {len(schedule)} schedules, but the optimizer has {len(groups)} parameter groups"
        )
    return [_as_source(each) for each in schedule]


def _as_source(schedule: object) -> Schedule | float:
    if isinstance(schedule, Schedule):
        return schedule
    if isinstance(schedule, int | float) and not isinstance(schedule, bool) and math.isfinite(schedule):
        return float(schedule)
    raise TypeError(f'the schedule must be a built one, as config.build("lr") gives, but is {schedule!r:.80}')
