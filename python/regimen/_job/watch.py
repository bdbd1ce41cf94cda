"""Checks a plain loop against its run, by the batches that it takes between its steps.

A sound loop does not take the same number each time. One that fetches ahead takes more at an epoch's start
and fewer at its end, and one that skips a step after an overflow takes two steps' worth. So a loop is
refused only for what none of that explains: every step being too large, or the steps outrunning their batches.
"""

from __future__ import annotations

import contextlib
import math
import statistics
import threading
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from regimen._errors import JobError

from .terms import Supply, Terms, steps_in

_STEPS_WATCHED = 10

# Only in short epochs can a short last step change the length by 1%, so a loop that has not shown by then
# how it ends an epoch is let be.
_MOST_STEPS_WATCHED = 300

_MEND = "loop over loader.steps(), and step the scheduler once for each of its lists"


class Tally(NamedTuple):
    """What a feed has handed to the loop so far."""

    batches: int = 0
    epochs: int = 0
    epoch_batches: int = 0
    """The sum of the lengths of those epochs."""


class Feed(Supply, Protocol):
    """What the job needs from the object that keeps a loader's place."""

    repeats: bool
    tells_seq_length: bool
    tally: Tally
    thread: int
    """The thread that began the latest pass."""

    @property
    def name(self) -> str:
        """The name of the loader in a saved state."""

    @property
    def batches_in_pass(self) -> int:
        """What the open pass has handed over, or 0 if there is none."""

    @property
    def hands_steps(self) -> bool:
        """Whether the open pass is one of `steps()`, which only a loop that trains has a use for."""

    def is_at_epochs_end(self) -> bool:
        """Tell whether the latest batch that the loop has received was an epoch's last."""

    def is_at_runs_end(self) -> bool:
        return False

    def start_with_scheduler(self, step: int, *, is_first: bool) -> None:
        """Learn that a scheduler has been made or restored at a step, and whether it is the job's first."""

    def reconsider_look(self, steps_taken: int) -> None:
        """Learn that the job has taken its first or its second step."""


class Watch:
    """Follows the steps of a loop from one of them on, until it can tell whether they are the run's."""

    def __init__(self, first: int, feeds: Iterable[Feed]) -> None:
        self.first = first
        self.steps = 0
        self._before = {feed: feed.tally for feed in feeds}
        self._fetched_ahead = {feed: feed.batches_in_pass for feed in self._before}
        # What each feed handed over for each step.
        self._intakes: dict[Feed, list[Tally]] = {}
        # Set once the size of the steps has passed, while the loop has yet to show how it ends an epoch.
        self._undecided: tuple[Feed, int] | None = None

    def add_step(self, feeds: Iterable[Feed], terms_of: Callable[[Supply], Terms | None]) -> bool:
        """Note that the loop has taken a step, and raise a JobError for a mismatch. Return whether to go on."""
        for feed in {*feeds, *self._intakes}:
            before = self._before.get(feed, Tally())
            intake = Tally(*(max(0, now - then) for now, then in zip(feed.tally, before)))
            self._before[feed] = feed.tally
            if intake.batches or feed in self._intakes:
                self._intakes.setdefault(feed, [Tally()] * self.steps).append(intake)
        self.steps += 1

        if self._undecided is not None:
            feed, accumulate = self._undecided
            terms = terms_of(feed)
            return terms is not None and self._check_epochs(feed, terms, accumulate)
        loops = [(feed, terms) for feed in self._training() if (terms := terms_of(feed)) is not None]
        if self.steps == 1:
            self._refuse_whole_epoch(loops)
        if self.steps < _STEPS_WATCHED and not any(self._is_last(*loop) for loop in loops):
            return True
        return self._check_any(loops)

    def _training(self) -> list[Feed]:
        """Return the feeds that the loop trains on, which hand over batches before most of its steps."""
        intakes = self._intakes
        fed = {feed: sum(bool(each.batches) for each in intakes[feed]) for feed in intakes}
        feeds = [feed for feed in fed if 2 * fed[feed] > self.steps]
        if not feeds and len(fed) == 1:
            # The scheduler may step several times for each step of the loop.
            ((feed, steps),) = fed.items()
            if feed.run is not None or feed.hands_steps or feed.batches_in_pass and 2 * steps == self.steps:
                feeds = [feed]
        # A loop may validate on a whole loader after each step.
        stepwise = [feed for feed in feeds if not all(each.epochs for each in intakes[feed][1:])]
        return sorted(stepwise or feeds, key=lambda feed: feed.name)

    def _is_last(self, feed: Feed, terms: Terms) -> bool:
        """Tell whether a short job is about to end, so that there will be no more steps to judge it by."""
        facts = terms.facts
        epochs = sum(each.epochs for each in self._intakes[feed])
        has_used_data = feed.is_at_epochs_end() and (epochs >= facts.epochs > 0 or feed.is_at_runs_end())
        return self.steps > 2 and (self.first + self.steps >= facts.steps or has_used_data)

    def _refuse_whole_epoch(self, loops: list[tuple[Feed, Terms]]) -> None:
        """Refuse a loop that steps once an epoch, which would take hours to show ten steps."""
        for feed, terms in loops:
            (intake,) = self._intakes[feed]
            facts = terms.facts
            is_other_data = feed.run is None and facts.epoch_samples not in (0, feed.samples)
            has_gone_on = feed.run is None and not feed.is_at_epochs_end()
            if not intake.epochs or is_other_data or has_gone_on or feed.thread != threading.get_ident():
                continue
            accumulate = 0
            with contextlib.suppress(JobError):  # The feed may only have validated.
                accumulate = max(terms.accumulations(self.first, self.first + 1), default=0)
            accumulate = accumulate or math.ceil(intake.epoch_batches * facts.epochs / facts.steps)
            # Fetching ahead, or a few overflows, can use up an epoch of a few steps while its pass stays open.
            if 0 < accumulate * (4 if feed.batches_in_pass else 1) < intake.batches:
                terms.refuse(
                    f"the scheduler's first step comes after a whole epoch of {intake.batches} batches, but a step "
                    f"of the run has {accumulate}; step the scheduler after each step of the optimizer, and make "
                    "it after any other pass over the data"
                )

    def _check_any(self, loops: list[tuple[Feed, Terms]]) -> bool:
        """Pass a loop if any of the feeds that it trains on fits the run, or if they make up its batch together."""
        errors = []
        for feed, terms in loops:
            try:
                return self._check(feed, terms)
            except JobError as error:
                errors.append(error)
        together = sum(feed.batch_size * feed.world_size * self._typical(feed) for feed, _ in loops)
        if errors and not (len(loops) > 1 and together == loops[0][1].batch_size(self.first)):
            raise errors[0]
        return False

    def _check(self, feed: Feed, terms: Terms) -> bool:
        terms.check_data()
        if not feed.tells_seq_length:
            terms.refuse_fixed_seq_length()
        steps = range(self.first, self.first + self.steps)
        wanted = [min(terms.accumulations(step, step + 1), default=0) for step in steps]
        if all(wanted):
            self._check_sizes(feed, terms, wanted)
        elif not all(each.batches for each in self._intakes[feed]):
            return False  # The loop fetches in bursts, which hide its accumulation.
        return self._check_epochs(feed, terms, wanted[0] or self._typical(feed))

    def _whole_steps(self, feed: Feed) -> list[int]:
        """Return the batches of the steps that neither began the watch nor reached an epoch's end, if there are any."""
        later = self._intakes[feed][1:]
        return [each.batches for each in later if not each.epochs] or [each.batches for each in later]

    def _typical(self, feed: Feed) -> int:
        return max(1, min(statistics.multimode(self._whole_steps(feed))))

    def _check_sizes(self, feed: Feed, terms: Terms, wanted: list[int]) -> None:
        intakes = self._intakes[feed]
        others = [each for other, each in self._intakes.items() if other is not feed]
        # How many batches more than its due each step took. A step that trained on another feed has no due.
        excess = [
            intake.batches - due + -intake.epoch_batches % due
            for step, (intake, due) in enumerate(zip(intakes, wanted))
            if intake.batches or not any(other[step].batches for other in others)
        ]
        sizes = self._whole_steps(feed)
        # Skipped steps take the data ahead of the scheduler, and a thread fetches at a pace of its own.
        most = max(terms.accumulations(self.first, self.first + 2 * self.steps) | set(wanted))
        too_large = min(sizes) > most and sum(excess[1:]) > 0 and feed.thread == threading.get_ident()
        too_small = 0 < max(sizes) < min(wanted) and sum(excess[1:]) < 0
        outruns = sum(excess) < -(most + self._fetched_ahead.get(feed, 0))
        if too_large or too_small or outruns:
            mean = sum(each.batches for each in intakes) / self.steps
            actual = self._typical(feed) if all(sizes) else max(1, round(mean))
            terms.refuse_accumulation(self.first + self.steps - 1, wanted[-1], actual, _MEND)

    def _check_epochs(self, feed: Feed, terms: Terms, accumulate: int) -> bool:
        """Check the steps in the run's epochs, and return whether that has to wait for an epoch's end."""
        lengths = terms.epoch_lengths()
        if not lengths:
            return False
        # A loop may end each epoch with a short step, accumulate across its end, or take no step for the rest.
        short = steps_in(lengths, accumulate)
        across = steps_in([sum(lengths)], accumulate)
        unused = sum(int(length // accumulate) for length in lengths)
        possible = [short, across, unused]

        first, *later = self._intakes[feed]
        total = Tally(*map(sum, zip(*later)))
        rest = total.epoch_batches % accumulate
        # Only well inside an epoch is a loop that fetches ahead as far ahead as it was at its first step.
        is_settled = not first.epochs and all(each == Tally(accumulate) for each in later[-2:])
        if rest and is_settled and total.batches % accumulate == 0:
            possible = [across]
        elif rest and is_settled and total.batches % accumulate == rest:
            shortfall = sum(-each.epoch_batches % accumulate for each in later)
            possible = [short] if total.batches + shortfall == len(later) * accumulate else [short, unused]

        fitting = [steps for steps in possible if terms.fits_epochs(steps)]
        if not fitting:
            terms.check_steps(possible[0], accumulate)
        self._undecided = (feed, accumulate)
        return len(fitting) < len(possible) == 3 and self.steps < _MOST_STEPS_WATCHED
