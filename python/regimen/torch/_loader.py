"""A torch DataLoader whose batches come from a sampler or a mixture of a config."""

from __future__ import annotations

import operator
import weakref
from collections.abc import Iterator, Mapping
from typing import Any

import torch.distributed as dist
import torch.utils.data

from regimen import _state
from regimen._data import Mixture, Sampler
from regimen._prepared import Prepared

from . import _workers
from ._accelerate_guard import Unpreparable
from ._epoch_feed import EpochFeed
from ._feed import Feed
from ._mixture_feed import MixtureFeed
from ._pass import Pass
from ._ranks import RankReader
from ._samplers import BatchSampler, EpochSampler
from ._sources import join_sources, length_of

_OPTIONS_OF_THE_CONFIG = ("batch_size", "shuffle", "drop_last", "batch_sampler")
_KEYS_OF_ADAPTER = {"epoch", "legs", "digest"}


class DataLoader(torch.utils.data.DataLoader[Any], Unpreparable):
    """Gives this rank its batches, and resumes in mid-epoch on any number of ranks.

    Args:
        dataset: A dataset with a length and samples by index. For a mixture, a mapping from
            each source's name to such a dataset, or the bare dataset if there is one source.
        sampler: A sampler or a mixture, from `Config.build`.
        sizes: The size of each sample: a dataset block from `Config.build`, a sequence or an array.
            A row of several numbers gives, for example, a width and a height. By default the sizes are equal.
        rank, world_size: The data-parallel rank and the number of ranks. By default
            they are read at first use, from `group` or the default process group.
        group: The data-parallel group, where there is also tensor or pipeline parallelism.
        repeats: False leaves out the samples that even out the ranks, for evaluation.
            Such a loader has no state, and gives the same epoch until `set_epoch` is called.
        name: The loader's name in the config's state. By default it is the sampler's key path.
        options: Those of torch's DataLoader, such as `num_workers` and `collate_fn`.
    """

    sampler: EpochSampler
    batch_sampler: BatchSampler

    # These are torch's own attributes. They are named here for a type checker that runs without torch.
    worker_init_fn: Any
    multiprocessing_context: Any

    def __init__(
        self,
        dataset: Any,
        sampler: Sampler | Mixture,
        *,
        sizes: Any = None,
        rank: int | None = None,
        world_size: int | None = None,
        group: dist.ProcessGroup | None = None,
        repeats: bool = True,
        name: str | None = None,
        **options: Any,
    ) -> None:
        _check_options(options)
        if not isinstance(name, str | None):
            raise TypeError(f"name must be a string, but is a {type(name).__name__}")
        ranks = RankReader(rank, world_size, group)
        self._feed: Feed
        if isinstance(sampler, Sampler):
            prepared = Prepared(sampler, sizes, length_of(dataset, "the dataset"))
            self._feed = EpochFeed(prepared, ranks, repeats=repeats)
        elif isinstance(sampler, Mixture):
            if sizes is not None:
                raise ValueError("sizes is for a sampler; a mixture's run sets the size of its batches")
            if not repeats:
                raise ValueError(
                    "repeats=False is for a sampler; a mixture is an endless stream that repeats"
                )
            dataset = join_sources(dataset, sampler.sources)
            self._feed = MixtureFeed(sampler, ranks)
        else:
            raise TypeError(
                "sampler must be what config.build gives for a block of @samplers or @mixtures, "
                f"but is a {type(sampler).__name__}"
            )
        self._block = sampler
        self._name = sampler.path if name is None else name
        self._repeats = repeats
        self._latest_pass: weakref.ref[Pass] | None = None
        epoch_sampler = EpochSampler(self._feed, ranks)
        super().__init__(dataset, batch_sampler=BatchSampler(self._feed, epoch_sampler), **options)
        # torch takes no sampler beside a batch sampler, and refuses to set one later.
        self.__dict__["sampler"] = epoch_sampler
        self._attach()

    def _attach(self) -> None:
        if self._repeats:
            self._block.config._attach("loader", self._name, self._feed)

    @property
    def epoch(self) -> int:
        """The number of the current epoch, from 0. It moves on when a loop leaves a finished pass."""
        return self._feed.epoch

    def set_epoch(self, epoch: int) -> None:
        """Moves to the start of an epoch. It changes nothing for the current epoch, or for a mixture."""
        self.sampler.set_epoch(epoch)

    def __len__(self) -> int:
        """Returns the current epoch's whole length. After a resume, that is the batches taken plus those left."""
        return self._feed.length()

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        """Returns a pass over the current epoch, or over a mixture's microbatches until the run ends."""
        return self._new_pass(accumulate=None)

    def steps(self, accumulate: int = 1) -> Iterator[list[Any]]:
        """Returns a pass that gives a list of batches for each optimizer step.

        A sampler's steps have `accumulate` batches, the last perhaps fewer. A mixture's are those of its run.
        """
        return self._new_pass(self._checked_accumulate(accumulate))

    def count_steps(self, epochs: int = 1, accumulate: int = 1) -> int:
        """Returns how many steps `steps` gives in the first epochs, wherever the loader stands."""
        if operator.index(epochs) < 0:
            raise ValueError(f"epochs must be at least 0, but is {epochs}")
        return self._feed.count_steps(epochs, self._checked_accumulate(accumulate))

    def _checked_accumulate(self, accumulate: int) -> int:
        if operator.index(accumulate) < 1:
            raise ValueError(f"accumulate must be at least 1, but is {accumulate}")
        if accumulate != 1 and isinstance(self._block, Mixture):
            raise ValueError(
                "a mixture's run groups its microbatches; set its micro_batch_size, and not accumulate"
            )
        return operator.index(accumulate)

    def state_dict(self) -> dict[str, Any]:
        """Returns the place after the batches that the loop has received. It is the same on all ranks."""
        self._require_state()
        return _state.pack_kind("loader", self._feed._save())

    def load_state_dict(self, state: Mapping[str, Any], rebatch: bool = False) -> None:
        """Moves to a place that was saved on any number of ranks. After an error the loader is where it was.

        With `rebatch`, the sampler may differ from the saved one, and batches what the epoch still owes.
        It also takes the state of the `BatchSampler` in a copied `regimen_torch.py`.
        """
        self._require_state()
        if (
            isinstance(self._feed, EpochFeed)
            and isinstance(state, Mapping)
            and state.keys() == _KEYS_OF_ADAPTER
        ):
            saved = self._feed.from_adapter(dict(state))
        else:
            saved = _state.unpack_kind("loader", state)
        self._feed._prepare(saved, rebatch=rebatch)()
        self._feed._advances += 1

    def _require_state(self) -> None:
        if not self._repeats:
            raise RuntimeError(
                "a loader with repeats=False has no state, because its ranks do not keep in step"
            )

    def _new_pass(self, accumulate: int | None) -> Pass:
        _check_options({"in_order": getattr(self, "in_order", True)})
        if self._latest_pass is not None and (earlier := self._latest_pass()) is not None:
            earlier.give_way()
        new = Pass(self._feed, self._fetch, accumulate)
        self._latest_pass = weakref.ref(new)
        return new

    def _fetch(self, indices: Iterator[list[Any]]) -> Iterator[Any]:
        """Has torch fetch the batches that have these indices."""
        self.batch_sampler.offered = indices
        try:
            return super().__iter__()
        finally:
            self.batch_sampler.offered = None

    def _get_iterator(self) -> Any:
        """Starts torch's workers so that they outlive the signals to the process group."""
        if self.num_workers == 0:
            return super()._get_iterator()
        # Frameworks read and set these two attributes, so they are ours only for the moment.
        users_init = self.worker_init_fn
        users_context = self.multiprocessing_context
        self.worker_init_fn = _workers.ShieldedInit(users_init)
        self.multiprocessing_context = users_context or _workers.default_context()
        try:
            with _workers.starting_workers(self.multiprocessing_context):
                return super()._get_iterator()
        finally:
            self.worker_init_fn = users_init
            self.multiprocessing_context = users_context

    def __getstate__(self) -> dict[str, Any]:
        # A copy has the place in the data, but neither the running pass nor the workers.
        attributes = vars(self) | {"_latest_pass": None, "_iterator": None}
        # Lightning may record every assignment to a loader's attributes, those two included.
        attributes.pop("__pl_attrs_record", None)
        return attributes

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        self._attach()


def _check_options(options: Mapping[str, Any]) -> None:
    for option in _OPTIONS_OF_THE_CONFIG:
        if option in options:
            raise TypeError(
                f"regimen's DataLoader takes no {option}: the block in the config makes the batches"
            )
    if not options.get("in_order", True):
        raise ValueError(
            "in_order=False cannot be resumed, since the state counts the batches in their order"
        )
