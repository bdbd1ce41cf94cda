"""The handles of the blocks that describe data: samplers, datasets and mixtures."""

from __future__ import annotations

from ._objects import Built


class Sampler(Built):
    """A way of cutting a dataset into batches. `regimen.torch.DataLoader` takes it."""


class Dataset(Built):
    """The sizes of a dataset's samples, such as a manifest's. A loader takes it as `sizes`."""

    def __len__(self) -> int:
        """Reads the sizes, and returns the number of samples, with those that the block leaves out."""
        return int(self._call("dataset.count")["samples"])

    def __bool__(self) -> bool:
        # Without this, a test of truth would read the files.
        return True


def sources_of(block: Built) -> dict[str, int]:
    """Return the samples of each source of a mixture or a sampled run. A weighted.v1 has one, with an empty name."""
    return {source["Name"]: source["Samples"] for source in block._call("steps.describe")["sources"] or ()}


class Mixture(Built):
    """An endless stream of samples from weighted sources. `regimen.torch.DataLoader` takes it."""

    @property
    def sources(self) -> dict[str, int]:
        """The number of samples of each source, in the order of their names."""
        return sources_of(self)

    @property
    def steps(self) -> int:
        """The length of the mixture's run."""
        return int(self._call("steps.describe")["run"]["steps"])
