"""Joins the datasets of the sources of a mixture or a blend into one that torch can index."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import torch.utils.data


def join_sources(datasets: Any, samples_of: Mapping[str, int]) -> Any:
    """Checks the user's datasets against the sources. A single source is indexed directly, and needs no joining."""
    names = ", ".join(map(repr, samples_of))
    if not isinstance(datasets, Mapping):
        if len(samples_of) > 1:
            raise TypeError(f"there are several sources, so dataset must map each of {names} to a dataset")
        datasets = dict.fromkeys(samples_of, datasets)
    for name in datasets:
        if name not in samples_of:
            raise ValueError(f"there is a dataset for {name!r}, but the sources are {names}")
    for name, samples in samples_of.items():
        if name not in datasets:
            raise ValueError(f"there is no dataset for the source {name!r}")
        length = length_of(datasets[name], f"the dataset for {name!r}")
        if length != samples:
            raise ValueError(
                f"the dataset for {name!r} has {length} samples, but its source has samples = {samples}"
            )
    if len(samples_of) == 1:
        return datasets[next(iter(samples_of))]
    return Sources({name: datasets[name] for name in samples_of})


def length_of(dataset: Any, description: str) -> int:
    """Returns the length of a dataset, and refuses one whose samples cannot be fetched by index."""
    is_indexed = hasattr(dataset, "__getitem__") or hasattr(dataset, "__getitems__")
    is_stream = isinstance(dataset, torch.utils.data.IterableDataset)
    if is_stream or not is_indexed or not hasattr(dataset, "__len__"):
        raise TypeError(
            f"{description} must have a length and samples by index, but is a {type(dataset).__name__}"
        )
    return len(dataset)


class Sources(torch.utils.data.Dataset[Any]):
    """A dataset whose keys are pairs of a source's number and an index in that source."""

    def __init__(self, datasets: dict[str, Any]) -> None:
        self.datasets = datasets
        self._names = list(datasets)

    def __len__(self) -> int:
        return sum(len(dataset) for dataset in self.datasets.values())

    def __getitem__(self, draw: tuple[int, int]) -> Any:
        source, index = draw
        return self.datasets[self._names[source]][index]

    def __getitems__(self, draws: Sequence[tuple[int, int]]) -> list[Any]:
        """Asks each source once, and returns the samples in the order of the draws."""
        indices_of: dict[int, list[int]] = {}
        for source, index in draws:
            indices_of.setdefault(source, []).append(index)
        samples_of = {source: iter(self._fetch(source, indices)) for source, indices in indices_of.items()}
        return [next(samples_of[source]) for source, _ in draws]

    def _fetch(self, source: int, indices: list[int]) -> Any:
        name = self._names[source]
        dataset = self.datasets[name]
        if not getattr(dataset, "__getitems__", None):
            return [dataset[index] for index in indices]
        samples = dataset.__getitems__(indices)
        if isinstance(samples, Mapping) or len(samples) != len(indices):
            raise TypeError(f"__getitems__ of the dataset for {name!r} must return one sample for each index")
        return samples
