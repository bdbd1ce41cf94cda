"""What a run asks of a job, and the error for each way in which a job can differ from that."""

from __future__ import annotations

import itertools
import logging
import math
import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from regimen._errors import ConfigWarning, JobError
from regimen._run import Run

from .ranks import is_rank_zero

# The share by which a job's steps in the run's epochs may differ from the run's steps.
_EPOCHS_TOLERANCE = 0.01


@dataclass(frozen=True)
class RunFacts:
    """What the engine tells of a run. A zero stands for what the run does not say."""

    path: str
    steps: int
    epochs: float
    """The length, if it is given in epochs."""
    epoch_samples: int
    batches_per_step: int
    has_batch_size: bool
    has_seq_length: bool
    has_mixture: bool
    changes_seq_length: bool
    changes: list[int]
    """Steps at which the batch changes."""


class Supply(Protocol):
    """Where a job's batches come from: the feed of a regimen loader, or a framework's own loader."""

    @property
    def name(self) -> str:
        """The key path of the block that makes the batches, or "" for a framework's loader."""

    @property
    def run(self) -> RunFacts | None:
        """The run that decides the supply's steps, as that of a mixture does. A plain sampler has none."""

    @property
    def batch_size(self) -> int:
        """The samples of one rank's batch, or 0 if that varies or is unknown."""

    @property
    def samples(self) -> int:
        """The length of the dataset, or 0 if it is unknown."""

    @property
    def world_size(self) -> int: ...

    def own_accumulations(self, first: int, end: int) -> set[int]:
        """Return each number of batches that a rank has in some of these steps, if the supply has a run."""
        return set()

    def epoch_lengths(self) -> Iterator[int]:
        """Yield a rank's batches in each epoch from the first on, or nothing if that is unknown.

        Far into a large dataset, it is an estimate.
        """


class OtherLoader(NamedTuple):
    """The `Supply` of a loader that is not regimen's."""

    batch_size: int
    samples: int
    world_size: int
    length: int
    """A rank's batches in one epoch, or 0 if that is unknown."""
    name: str = ""
    run: RunFacts | None = None

    def own_accumulations(self, first: int, end: int) -> set[int]:
        return set()

    def epoch_lengths(self) -> Iterator[int]:
        return itertools.repeat(self.length) if self.length else iter(())


class EpochLimit(NamedTuple):
    """A number of epochs that the user has set in a framework."""

    option: str
    epochs: float
    last_start: float
    """The framework's step at which the last of these epochs starts."""
    end: float


class Terms:
    """What one run asks of the job that takes its batches from one supply.

    With `is_checked` false, the methods give the same answers where they can, and refuse nothing.
    """

    def __init__(self, facts: RunFacts, run: Run, supply: Supply, *, is_checked: bool) -> None:
        self.facts = facts
        self._run = run
        self._supply = supply
        self._is_checked = is_checked
        self._name = f"the run {facts.path!r}" if facts.path not in ("", "run") else "the run"
        self._key = f"{facts.path}." if facts.path else ""

    def refuse(self, mismatch: str) -> None:
        if self._is_checked:
            raise JobError(mismatch)

    def batch_size(self, step: int) -> int | None:
        return self._run.batch_at(step).size if self.facts.has_batch_size else None

    def accumulations(self, first: int, end: int) -> set[int]:
        """Return each accumulation that some of these steps need. It is empty if the run does not tell."""
        supply, facts = self._supply, self.facts
        if supply.run is not None:
            return supply.own_accumulations(first, end)
        if facts.batches_per_step:
            count, rest = divmod(facts.batches_per_step, supply.world_size)
            if rest:
                self.refuse(
                    f"{supply.world_size} ranks cannot share the {facts.batches_per_step} batches of a step of {self._name}; set {self._key}batches_per_step to a multiple of {supply.world_size}"
                )
            return set() if rest else {count}
        if not facts.has_batch_size or not supply.batch_size:
            return set()
        steps = {first, *(step for step in facts.changes if first < step < end)}
        counts = (self._accumulation_for(self.batch_size(step) or 0) for step in steps)
        return {count for count in counts if count}

    def _accumulation_for(self, batch_size: int) -> int:
        supply = self._supply
        count, rest = divmod(batch_size, supply.batch_size * supply.world_size)
        if rest:
            setting = f"{supply.name}.batch_size" if supply.name else "the loader's batch size"
            self.refuse(
                f"{self._name} has {batch_size} samples in a step, but the job has "
                f"{supply.batch_size * supply.world_size} before it accumulates ({self._product()}), and no "
                f"accumulation gives {batch_size}; change {setting} or the number of ranks, or set "
                f"{self._key}batch_size to a multiple of {supply.batch_size * supply.world_size}"
            )
        return 0 if rest else count

    def _product(self) -> str:
        ranks = self._supply.world_size
        return f"batches of {self._supply.batch_size} on {ranks} rank{'s' * (ranks != 1)}"

    def refuse_accumulation(self, step: int, wanted: int, actual: int, mend: str) -> None:
        """Refuse a job that takes `actual` batches for a step on each rank. `mend` is how it takes `wanted`."""
        supply, facts = self._supply, self.facts
        mismatch = f"each step of {self._name} has {wanted} of the loader's batches on each rank, but the job takes {actual}"
        if facts.batches_per_step:
            edit = f"set {self._key}batches_per_step to {actual * supply.world_size}"
        elif supply.run is not None:
            edit = f"change {self._key}micro_batch_size"
        else:
            size = actual * supply.batch_size * supply.world_size
            mismatch = (
                f"{self._name} has {self.batch_size(step)} samples in a step, but the job has "
                f"{size} ({self._product()}, with an accumulation of {actual})"
            )
            edit = f"set {self._key}batch_size to {size}"
        if actual == wanted:  # The loop takes the batches of a step, but fewer than all its steps need.
            self.refuse(f"the scheduler steps more often than the loop has batches for; {mend}")
        else:
            self.refuse(f"{mismatch}; {mend}, or {edit}")

    def fixed_accumulation(self, step: int, option: str, given: int, *, may_fill: bool = True) -> int:
        """Return the accumulation for a framework that has one for all the steps from `step` on.

        `given` is the value of the framework's option. Its default of 1 counts as unset.
        """
        counts = self.accumulations(min(step, self.facts.steps - 1), self.facts.steps)
        if len(counts) > 1:
            mend = (
                "leave micro_batch_size out of the run"
                if self._supply.run
                else "draw the samples with a mixture"
            )
            self.refuse(
                f"the steps of {self._name} have from {min(counts)} to {max(counts)} batches on each rank, but "
                f"{option} is one number; keep the batch size fixed, or {mend}, so that each step is one batch"
            )
        if len(counts) != 1 or given in counts:
            return given
        (wanted,) = counts
        if given == 1 and may_fill:
            return wanted
        self.refuse_accumulation(
            step, wanted, given, f"pass {option}={wanted}" + " or leave it out" * may_fill
        )
        return given

    def check_data(self) -> None:
        """Refuse a dataset of another length than the run's epoch."""
        wanted, actual = self.facts.epoch_samples, self._supply.samples
        if self._supply.run is None and wanted and actual and wanted != actual:
            key = "data" if self.facts.batches_per_step else "epoch_samples"
            self.refuse(
                f"{self._name} has {wanted} samples in an epoch, but the job's dataset has {actual}; "
                f"set {self._key}{key} to {actual}"
            )

    def epoch_lengths(self) -> list[float]:
        """Return a rank's batches in each of the run's epochs, or nothing if its steps cannot differ from theirs."""
        facts = self.facts
        if self._supply.run is not None or facts.changes:
            return []
        lengths = enumerate(itertools.islice(self._supply.epoch_lengths(), math.ceil(facts.epochs)))
        return [length * min(1.0, facts.epochs - epoch) for epoch, length in lengths]

    def fits_epochs(self, steps: int) -> bool:
        return abs(steps - self.facts.steps) <= _EPOCHS_TOLERANCE * self.facts.steps

    def check_epochs(self, accumulate: int) -> None:
        """Refuse a job whose steps in the run's epochs are not the run's. It ends a step with each epoch."""
        if lengths := self.epoch_lengths():
            self.check_steps(steps_in(lengths, accumulate), accumulate)

    def check_steps(self, steps: int, accumulate: int) -> None:
        """Refuse a job that takes so many steps in the run's epochs, unless that is near the run's own number."""
        if self.fits_epochs(steps):
            return
        facts, supply = self.facts, self._supply
        mismatch = (
            f"{self._name} has {facts.steps} steps, but the job takes {steps} in its {facts.epochs:g} epochs"
        )
        if facts.batches_per_step:
            self.refuse(f"{mismatch}; give the loader config.build({facts.path!r}) in place of the sampler")
            return
        data = (
            supply.samples
            if supply.batch_size
            else '{ "@datasets" = "given.v1" }  # or the block with the sizes'
        )
        sampler = f'"${{{supply.name}}}"'
        if not supply.name:
            sampler = f'{{ "@samplers" = "random.v1", batch_size = {supply.batch_size} }}'
        self.refuse(
            f"{mismatch}; write this run, which counts the real batches, and give the loader "
            f"config.build({facts.path!r}) as its sampler:\n"
            f'  [{facts.path}]\n  "@runs" = "sampled.v1"\n  data = {data}\n  sampler = {sampler}\n'
            f"  batches_per_step = {accumulate * supply.world_size}\n  epochs = {facts.epochs:g}"
        )

    def refuse_fixed_seq_length(self) -> None:
        if self.facts.changes_seq_length:
            self.refuse(
                f"{self._name} changes seq_length, but nothing tells the data; give the loader a collate_fn "
                "with a parameter named seq_length, which crops or pads the samples to it"
            )

    def length(self, done: int, end: int, max_steps: int | None, limit: EpochLimit | None) -> int | None:
        """Return the step at which a framework is to stop, or None if that is left to the user's own limit.

        The framework has taken `done` steps, and the run ends at its step `end`. The other two are None if unset.
        """
        if max_steps is not None and (limit is None or max_steps <= limit.end):
            if max_steps > end:
                self.refuse(
                    f"max_steps is {max_steps}, but {self._name} ends at step {end}; "
                    "leave max_steps out, or make the run longer"
                )
            return None
        if limit is None:
            return end
        setting = f"{limit.option} is {limit.epochs:g}, which is"
        if limit.last_start >= end > done:
            amount = f"{limit.end:.0f} steps" if math.isfinite(limit.end) else "more epochs than there are"
            self.refuse(
                f"{setting} {amount}, but {self._name} ends at step {end}; "
                f"leave {limit.option} out, or make the run longer"
            )
        if not self._is_checked:
            return None
        slack = _EPOCHS_TOLERANCE * end if self._supply.run is None and self.facts.epochs else 0
        if limit.end < end - slack and is_rank_zero():
            warnings.warn(
                f"{setting} {limit.end:.0f} steps, so the job stops before {self._name} ends at step {end}; "
                f"leave {limit.option} out to train to the run's end",
                ConfigWarning,
                stacklevel=2,
            )
        return end if limit.end > end else None

    def log_filled(self, settings: dict[str, int]) -> None:
        """Tell what the run has put in place of a framework's defaults."""
        if not settings or not is_rank_zero():
            return
        message = f"{self._name} sets " + " and ".join(
            f"{option}={value}" for option, value in settings.items()
        )
        if _logger.hasHandlers():
            _logger.info(message)
        else:
            print("regimen:", message, file=sys.stderr)


def steps_in(lengths: Iterable[float], accumulate: int) -> int:
    """Count the steps of epochs with so many batches, each of which ends with a step that may be short."""
    return sum(math.ceil(round(length / accumulate, 9)) for length in lengths)


_logger = logging.getLogger("regimen")
if _logger.level == logging.NOTSET:
    _logger.setLevel(logging.INFO)
