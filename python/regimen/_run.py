"""Built runs, and built calculators of microbatches."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, SupportsFloat, SupportsIndex

from ._ahead import Ahead, as_count
from ._objects import Built


@dataclass(frozen=True, kw_only=True)
class Batch:
    """What one step consumes, over all ranks. A field is None if the run does not tell it."""

    size: int | None
    """The number of samples."""
    seq_length: int | None
    """The number of tokens in each sample."""


@dataclass(frozen=True, kw_only=True)
class Microbatches:
    """One step's batch, split over the data-parallel ranks."""

    count: int
    """How many microbatches each rank runs."""
    size: int
    """The samples in one microbatch."""
    world_size: int
    """The number of data-parallel ranks."""
    batch_size: int
    """The samples that the step consumes, over all ranks."""


def _microbatches_of(reply: dict[str, int]) -> Microbatches:
    """Read the engine's reply. A newer binary may give fields that this package does not know."""
    return Microbatches(
        count=reply["count"],
        size=reply["size"],
        world_size=reply["world_size"],
        batch_size=reply["batch_size"],
    )


class Run(Built):
    """A built `@runs` block, which converts between steps, samples, tokens and epochs.

    Steps count from 0, and the counts at a step are what the steps before it consumed. Asking for a
    count that the run's parameters do not determine raises a ValueError that names what is missing.
    `regimen.torch.DataLoader` takes a run of sampled.v1 as its sampler.
    """

    @cached_property
    def steps(self) -> int:
        """The run's length. Its last step is one less."""
        return int(self._call("run.steps"))

    @cached_property
    def samples(self) -> int:
        """The samples that the whole run consumes."""
        return self.samples_at(self.steps)

    @cached_property
    def tokens(self) -> int:
        """The tokens that the whole run consumes."""
        return self.tokens_at(self.steps)

    @cached_property
    def epochs(self) -> float:
        """The epochs, with their fraction, that the whole run goes through."""
        return self.epochs_at(self.steps)

    def samples_at(self, step: SupportsIndex) -> int:
        """Return the samples that the steps before this one consumed."""
        return int(self._at("run.samples", step))

    def tokens_at(self, step: SupportsIndex) -> int:
        """Return the tokens that the steps before this one consumed."""
        return int(self._at("run.tokens", step))

    def epochs_at(self, step: SupportsIndex) -> float:
        """Return the epochs, with their fraction, that the steps before this one went through."""
        return float(self._at("run.epochs", step))

    def step_at(
        self,
        *,
        samples: SupportsFloat | None = None,
        tokens: SupportsFloat | None = None,
        epochs: SupportsFloat | None = None,
    ) -> int:
        """Return the first step whose count is at or past a point, as in `run.step_at(tokens=2e9)`."""
        counts = {"samples": samples, "tokens": tokens, "epochs": epochs}
        given = [(unit, count) for unit, count in counts.items() if count is not None]
        if len(given) != 1:
            raise TypeError("step_at takes exactly one of samples, tokens and epochs")
        unit, count = given[0]
        if not isinstance(count, SupportsFloat):
            raise TypeError(f"{unit} must be a number, but is {count!r}")
        return int(self._call("run.step_at", unit=unit, count=repr(float(count))))

    def batch_at(self, step: SupportsIndex) -> Batch:
        """Return what a step consumes."""
        batch = self._at("run.batches", step)
        return Batch(size=batch["Size"] or None, seq_length=batch["SeqLength"] or None)

    def microbatches_at(self, step: SupportsIndex, world_size: SupportsIndex) -> Microbatches:
        """Return a step's batch, split over so many ranks. One that does not split evenly is a ValueError."""
        return _microbatches_of(self._at("run.microbatches", step, as_count(world_size, "world_size")))

    @cached_property
    def _fetched(self) -> dict[tuple[str, int], Ahead[Any]]:
        return {}

    def _at(self, method: str, step: SupportsIndex, ranks: int = 0) -> Any:
        if (method, ranks) not in self._fetched:
            self._fetched[method, ranks] = Ahead(self, method, ranks=ranks)
        return self._fetched[method, ranks].at(step)


class MicrobatchCalculator(Built):
    """A built `@microbatches` block. A batch that cannot be split is a ValueError when it is asked for."""

    # The latest answer of `after`, with the counts of samples for which it holds.
    _stage: tuple[range, Microbatches] | None = None

    def at(self, step: SupportsIndex) -> Microbatches:
        """Return the batch of a step, in a run that has followed this calculator from step 0."""
        return _microbatches_of(self._fetched.at(step))

    def after(self, samples: SupportsIndex) -> Microbatches:
        """Return the batch of the step that starts with so many samples consumed."""
        consumed = as_count(samples, "samples")
        stage = self._stage
        if stage is None or consumed not in stage[0]:
            reply = self._call("calculator.stage", consumed=consumed)
            stage = (range(consumed, reply["until"]), _microbatches_of(reply["microbatches"]))
            self._stage = stage
        return stage[1]

    @cached_property
    def _fetched(self) -> Ahead[Any]:
        return Ahead(self, "calculator.microbatches")
