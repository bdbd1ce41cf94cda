"""The one object of a config that knows its job."""

from __future__ import annotations

import itertools
import math
import warnings
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol, cast

from regimen._errors import ConfigWarning, Diagnostic, JobError, StateError, diagnostics_of, record_of
from regimen._objects import Core, Owner
from regimen._run import Run
from regimen._schedule import Schedule

from .ranks import is_rank_zero
from .terms import RunFacts, Supply, Terms
from .watch import Feed, Watch

# The warnings of lint that stop a job whose length only its framework knows.
_FATAL_CODES = ("ends-early", "negative-value")
# Those that say that a job ends before its schedule does.
_CUT_OFF_CODES = ("ends-late", "warmup-too-long")

_MOST_STEPS_AHEAD = 10


class Watches:
    """The watches of a job. Only its schedulers hold them, since a watch holds feeds, and a feed holds the job."""

    def __init__(self) -> None:
        # The schedulers of one run share a watch, so that only the one that steps most often counts.
        self.by_run: dict[str | None, Watch] = {}
        # For each scheduler, the watch that has seen its latest steps and their number.
        self.seen: weakref.WeakKeyDictionary[Scheduler, tuple[Watch, int]] = weakref.WeakKeyDictionary()
        # The watch of each copy that has not stepped. Only the engine knows its run, which unpickling must not ask.
        self.of_copies: weakref.WeakKeyDictionary[Scheduler, Watch] = weakref.WeakKeyDictionary()


class Scheduler(Protocol):
    """What the job needs from a scheduler."""

    last_epoch: int
    _schedules: list[Schedule]
    _is_checked: bool
    _has_started_afresh: bool
    _steps_taken: int
    _name: str
    _watches: Watches | None
    optimizer: Any


def job_of(config: Owner) -> Job:
    """Return the job of a config."""
    core = config._core
    if core.job is None:
        core.job = Job(core)
    return cast(Job, core.job)


class Job:
    """Knows a config's runs, the feeds and schedulers that were made from it, and how far they have come."""

    def __init__(self, core: Core) -> None:
        self._core: Core = weakref.proxy(core)
        self._feeds: weakref.WeakSet[Feed] = weakref.WeakSet()
        # A set that keeps its order.
        self._schedulers: weakref.WeakKeyDictionary[Scheduler, None] = weakref.WeakKeyDictionary()
        self.places: dict[object, Any] = {}
        """Where the latest pass of each loader ended, so that one which is made again goes on from there."""
        self._warned: set[str] = set()
        self._framework_checks = True
        self._is_driven = False
        self.length: int | None = None
        """The scheduler's step at which a framework will stop, if one has told."""
        self.framework_step: int | None = None
        """The step that a framework has resumed at."""

    @property
    def _config(self) -> Owner:
        return self._core.config()

    @property
    def _watches(self) -> Watches:
        return next((each._watches for each in self._schedulers if each._watches), None) or Watches()

    @cached_property
    def runs(self) -> dict[str, RunFacts]:
        """The config's runs by key path, without those that wait for their sizes."""
        found = self._config._session.call("job.runs")
        return {path: record_of(RunFacts, facts) for path, facts in found.items()}

    @property
    def schedulers(self) -> list[Scheduler]:
        return list(self._schedulers)

    @property
    def is_checked(self) -> bool:
        return self._framework_checks and all(each._is_checked for each in self._schedulers)

    @property
    def steps_taken(self) -> int:
        """How often the busiest scheduler has moved in this process."""
        return max((each._steps_taken for each in self._schedulers), default=0)

    @property
    def step(self) -> int | None:
        """The step of the scheduler, even if only its saved state exists yet, or else that of the framework."""
        steps = [each.last_epoch for each in self._schedulers]
        if not steps:
            waiting = self._config._parts.waiting.items()
            steps = [state["step"] for (kind, _), state in waiting if kind == "scheduler"]
        return max(steps, default=self.framework_step)

    def run_of(
        self, schedules: Iterable[Schedule] | None = None, supply: Supply | None = None
    ) -> RunFacts | None:
        """Return the run that a supply decides by, or else the one that the schedules use, or else the only one.

        By default the schedules are those of all the job's schedulers.
        """
        if supply is not None and supply.run is not None:
            return supply.run
        if schedules is None:
            schedules = [schedule for each in self._schedulers for schedule in each._schedules]
        used = {path for each in schedules if each.config is self._config for path in each._facts["runs"]}
        if not used and len(self.runs) == 1:
            (only,) = self.runs.values()
            # The run of a mixture tells the mixture's batches, and says nothing of any other loader's.
            return None if only.has_mixture and supply is not None else only
        return self.runs[used.pop()] if len(used) == 1 else None

    def terms(self, supply: Supply, schedules: Iterable[Schedule] | None = None) -> Terms | None:
        """Return what the job's run asks of it, or None if it has no run."""
        facts = self.run_of(schedules, supply)
        if facts is None:
            return None
        return Terms(facts, self.handle_of(facts), supply, is_checked=self.is_checked)

    def handle_of(self, facts: RunFacts) -> Run:
        return cast(Run, self._config._handle(facts.path, "runs"))

    def _refuse(self, message: str) -> None:
        if self.is_checked and not self._is_driven:
            raise JobError(f"{message}; if this is meant, give the scheduler check=False")

    def _warn_once(self, kind: str, message: str) -> None:
        if kind not in self._warned and self.is_checked and not self._is_driven and is_rank_zero():
            self._warned.add(kind)
            warnings.warn(message, ConfigWarning, stacklevel=4)

    # Feeds

    def add_feed(self, feed: Feed) -> None:
        self._feeds.add(feed)

    def place_left_by(self, key: object) -> Any:
        """Return what an earlier feed has put into `places`, unless its passes were not for training."""
        is_before_training = bool(self._schedulers) and self.steps_taken == 0
        return None if is_before_training or self._is_driven else self.places.get(key)

    def is_only_feed(self, feed: Feed) -> bool:
        return all(other is feed or not other.repeats for other in self._feeds)

    def batches_of_others(self, feed: Feed) -> int:
        """Return how many batches the feeds that may train have handed over, apart from one."""
        return sum(other.tally.batches for other in self._feeds if other is not feed and other.repeats)

    def allows_look(self, *, has_looked: bool) -> bool:
        """Tell whether a pass that is left after its first batch is only a look at the data."""
        return self.steps_taken == 0 if self._schedulers else not has_looked

    def refuse_idle_scheduler(self) -> None:
        """Refuse a scheduler that has never stepped although its optimizer has, and so holds the first rate."""
        stepped = [each.optimizer for each in self._schedulers if each._steps_taken]
        for each in self._schedulers:
            # torch's schedulers have the optimizer set this attribute.
            if each.optimizer not in stepped and getattr(each.optimizer, "_opt_called", False):
                self._refuse(
                    f"the optimizer has stepped, but its scheduler {each._name!r} never has, so the rate stays at "
                    f"that of step {each.last_epoch}; call scheduler.step() after each step of the optimizer",
                )

    def refuse_if_apart(self, feed: Feed, run: RunFacts, step: int) -> None:
        """Refuse a feed that a run decides, if it is about to go on from another step than the run's scheduler."""
        newest = {each._name: each for each in self._schedulers if self.run_of(each._schedules) == run}
        if self._config._parts.leeway.fresh:
            for each in newest.values():
                if each._has_started_afresh and each.last_epoch == 0 < step and self.is_checked:
                    self._judge_lone_restart(each, feed, step, run.steps - step)
            return
        scheduled = max((each.last_epoch for each in newest.values()), default=step)
        # Skipped steps, and fetching ahead, take the data a little ahead.
        if not -1 <= step - scheduled <= _MOST_STEPS_AHEAD + step // 20:
            message = (
                f"the loader goes on from step {step} of its run, but the scheduler is at step {scheduled}; make "
                "each of them once, restore them together with config.load_state_dict, and use another loader "
                "for a pass that does not train"
            )
            if self.batches_of_others(feed):
                self._warn_once(
                    "apart", message
                )  # The job may train on another feed, and validate on this one.
            else:
                self._refuse(message)

    def _judge_lone_restart(self, scheduler: Scheduler, feed: Feed, step: int, steps_left: int) -> None:
        """Judge a schedule that starts anew by the steps that its loader has left."""
        cut_off = [
            each for each in self._findings(scheduler._schedules, steps_left) if each.code in _CUT_OFF_CODES
        ]
        if not cut_off:
            return
        message = (
            f"the scheduler {scheduler._name!r} starts anew, but the loader {feed.name!r} goes on from step {step}, "
            f"so the schedule gets only {steps_left} steps:\n{cut_off[0]}"
        )
        if feed.name in self._config._parts.leeway.fresh:  # The names are then left over from a new stage.
            raise StateError(f"{message}\nto go on with this stage, take both names out of fresh")
        if "restart" not in self._warned and is_rank_zero():
            self._warned.add("restart")
            warnings.warn(message, ConfigWarning, stacklevel=4)

    def _findings(self, schedules: Sequence[Schedule], steps: int) -> list[Diagnostic]:
        paths = [schedule.path for schedule in schedules]
        return list(diagnostics_of(self._config._session.call("job.lint", paths=paths, steps=steps)))

    def accumulations(self, supply: Supply, step: int) -> Iterator[int]:
        """Yield the accumulation of each step from one on, which is 1 where the run does not tell it."""
        terms = self.terms(supply)
        count = 1
        for later in itertools.count(step):
            if terms is not None and (later == step or terms.facts.changes):
                count = max(terms.accumulations(later, later + 1), default=1)
            yield count

    # Schedulers

    def place_scheduler(self, scheduler: Scheduler, *, is_copy: bool = False) -> None:
        """Learn that a scheduler has been made or restored. What came before says nothing of its steps."""
        is_first = not self._schedulers
        scheduler._watches = watches = self._watches
        watches.seen.pop(scheduler, None)
        self._schedulers[scheduler] = None
        if is_first or scheduler.last_epoch == 0:
            self.places.clear()  # The passes so far did not train, or were those of another job.
        for feed in self._feeds:
            feed.start_with_scheduler(scheduler.last_epoch, is_first=is_first)
        if is_copy:
            watches.of_copies[scheduler] = Watch(scheduler.last_epoch, self._training_feeds())
        else:
            self._begin_watch(scheduler, scheduler.last_epoch)

    def _begin_watch(self, scheduler: Scheduler, step: int) -> None:
        self._watches.by_run[self._key_of(scheduler)] = Watch(step, self._training_feeds())

    def _key_of(self, scheduler: Scheduler) -> str | None:
        """Return the key path of a scheduler's run, or None if it uses none."""
        facts = self.run_of(scheduler._schedules)
        return None if facts is None else facts.path

    def _training_feeds(self) -> list[Feed]:
        return [feed for feed in self._feeds if feed.repeats]

    def _run_followed_by(self, scheduler: Scheduler) -> RunFacts | None:
        """Return the run whose end is a scheduler's."""
        used = [feed for feed in self._training_feeds() if feed.tally.batches]
        own = self.run_of(scheduler._schedules)
        decided = [feed.run for feed in used if feed.run is not None]
        if decided:
            return own if own in decided else decided[0] if len(decided) == 1 else None
        return self.run_of(scheduler._schedules, used[0]) if used else own

    def is_over(self, scheduler: Scheduler, step: int) -> bool:
        """Tell whether a step is at or past the end of the job's run, so that it is not meant to be taken."""
        facts = self._run_followed_by(scheduler)
        end = facts.steps if facts else self.length
        return end is not None and step >= end

    def check_step(self, scheduler: Scheduler, step: int) -> float:
        """Check the loop as a scheduler is about to move to a step. Return the next step at which to ask."""
        if self.steps_taken < 2:
            for feed in self._feeds:
                feed.reconsider_look(self.steps_taken + 1)
        soonest = step + 1 if scheduler._steps_taken == 0 else math.inf
        if not self.is_checked or self._is_driven:
            return soonest
        if self._watch_step(scheduler):
            soonest = step + 1
        facts = self._run_followed_by(scheduler)
        if facts is None:
            return soonest
        if step > facts.steps:
            self._warn_once(
                "end",
                f"the loop has taken {step} steps, but its run ended after {facts.steps}; "
                "stop the loop there, or make the run longer",
            )
        if step in facts.changes and self._key_of(scheduler) not in self._watches.by_run:
            self._begin_watch(scheduler, step)  # The loop must follow each change of the batch size too.
            return step + 1
        return min([soonest, *(later for later in [*facts.changes, facts.steps + 1] if later > step)])

    def _watch_step(self, scheduler: Scheduler) -> bool:
        """Tell the watch of a step, unless another scheduler has. Return whether it wants to hear of the next."""
        key = self._key_of(scheduler)
        watches = self._watches
        if scheduler in watches.of_copies:
            watches.by_run.setdefault(key, watches.of_copies.pop(scheduler))
        watch = watches.by_run.get(key)
        if watch is None:
            return False
        seen_by, steps = watches.seen.get(scheduler, (None, 0))
        steps = steps + 1 if seen_by is watch else 1
        watches.seen[scheduler] = (watch, steps)
        if steps > watch.steps:
            del watches.by_run[key]  # After an error, it stays ended.
            if watch.add_step(self._training_feeds(), lambda feed: self.terms(feed, scheduler._schedules)):
                watches.by_run[key] = watch
        return key in watches.by_run

    def counts_at(self, schedules: Sequence[Schedule], step: int, path: str | None = None) -> dict[str, Any]:
        """Return what the run of some schedules has consumed before a step, with the run's key path.

        Where the config has several runs, `path` is that of the one to prefer.
        """
        decided = [feed.run for feed in self._training_feeds() if feed.run and feed.run.path in self.runs]
        facts = self.runs.get(path) if path is not None else None
        facts = facts or self.run_of(schedules) or (decided[0] if len(decided) == 1 else None)
        if facts is None:
            return {}
        counts: dict[str, Any] = {"run": facts.path}
        for unit in ("samples", "tokens"):
            try:
                (counts[unit],) = self.handle_of(facts)._call(f"run.{unit}", start=step, count=1)
            except ValueError:
                continue  # The run does not count this unit.
        return counts

    # Frameworks

    def begin_framework(self, *, check: bool, watches: bool = False) -> None:
        """Learn that a framework runs the job. With `watches`, the user's own code steps the schedulers in it."""
        self._framework_checks = check
        self._is_driven = not watches
        self.length = None

    def lint(self, schedules: Sequence[Schedule], steps: int, mend: str) -> None:
        """Judge the schedules of a job that has no run by the length that its framework has."""
        self.length = steps
        if not self.is_checked or not schedules or steps < 1:
            return
        found = self._findings(schedules, steps)
        fatal = [str(each) for each in found if each.code in _FATAL_CODES]
        if fatal:
            raise JobError(
                f"the job has {steps} steps, which its schedule does not fit; follow the hint, or {mend}\n"
                + "\n".join(fatal)
            )
        for each in found:
            if (each.code, each.path) not in self._config._warned and is_rank_zero():
                warnings.warn(f"the job has {steps} steps:\n{each}", ConfigWarning, stacklevel=2)
