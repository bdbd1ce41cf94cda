"""A torch DataLoader whose batches come from a sampled run, a sampler or a mixture of a config."""

from __future__ import annotations

import functools
import operator
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import torch.distributed as dist
import torch.utils.data

from regimen import _state
from regimen._attributes import temporarily
from regimen._data import Mixture, Sampler, sources_of
from regimen._errors import JobError
from regimen._job.ranks import RankReader
from regimen._parts import Leeway, prepare_part
from regimen._prepared import Prepared
from regimen._run import Run

from . import _seq_length, _workers
from ._accelerate_guard import Unpreparable
from ._epoch_feed import EpochFeed
from ._feed import Feed, Indices
from ._pass import Pass
from ._samplers import BatchSampler, EpochSampler
from ._sources import join_sources, length_of
from ._step_feed import MixtureFeed, RunFeed, SampledFeed, WeightedFeed

_OPTIONS_OF_THE_CONFIG = ("batch_size", "shuffle", "drop_last", "batch_sampler")
_KEYS_OF_ADAPTER = {"epoch", "legs", "digest"}


class DataLoader(torch.utils.data.DataLoader[Any], Unpreparable):
    """Gives this rank its batches, and resumes in mid-epoch on any number of ranks.

    Args:
        dataset: A dataset with a length and samples by index. For a mixture or a blend, a mapping from
            each source's name to such a dataset, or the bare dataset if there is one source.
        sampler: A sampled run, a sampler or a mixture, from `Config.build`.
        sizes: For a sampler, the size of each sample: a dataset block from `Config.build`, a sequence or an array.
            A row of several numbers gives, for example, a width and a height.
            A sampler that looks at sizes takes those of the config's only dataset block by default.
        rank, world_size: The data-parallel rank and the number of ranks. By default
            they are read at first use, from `group` or the default process group.
        group: The data-parallel group, where there is also tensor or pipeline parallelism.
        repeats: False leaves out the samples that even out the ranks, for evaluation.
            Such a loader has no state, and gives the same epoch until `set_epoch` is called.
            By default there are repeats, except where Lightning validates or tests.
        name: The loader's name in the config's state. By default it is the sampler's key path.
        options: Those of torch's DataLoader, such as `num_workers` and `collate_fn`.
            A `collate_fn` that has a parameter `seq_length` gets that of its step in the run.
    """

    sampler: EpochSampler
    batch_sampler: BatchSampler

    def __init__(
        self,
        dataset: Any,
        sampler: Run | Sampler | Mixture,
        *,
        sizes: Any = None,
        rank: int | None = None,
        world_size: int | None = None,
        group: dist.ProcessGroup | None = None,
        repeats: bool | None = None,
        name: str | None = None,
        **options: Any,
    ) -> None:
        _check_options(options)
        if not isinstance(name, str | None):
            raise TypeError(f"name must be a string, but is a {type(name).__name__}")
        ranks = RankReader(rank, world_size, group)
        self._feed, dataset = _feed_of(dataset, sampler, sizes, ranks, repeats=repeats is None or repeats)
        self._key = ("loader", sampler.path if name is None else name)
        self._wants_repeats = bool(repeats)
        self._latest_pass: weakref.ref[Pass] | None = None
        epoch_sampler = EpochSampler(self._feed)
        super().__init__(dataset, batch_sampler=BatchSampler(self._feed, epoch_sampler), **options)
        # torch takes no sampler beside a batch sampler, and refuses to set one later.
        self.__dict__["sampler"] = epoch_sampler
        self._attach()

    def _attach(self, *, is_copy: bool = False) -> None:
        feed = self._feed
        if feed.repeats:
            feed.block.config._parts.attach(self._key, feed, is_copy=is_copy)
            if not is_copy:
                feed.take_over(self._key[1])
        feed.job.add_feed(feed)

    def _for_validation(self) -> DataLoader:
        """Returns a copy that has no state, and starts again at each pass. Unless the user asked, it has no repeats."""
        twin = object.__new__(type(self))
        feed = self._feed.for_validation(keeps_repeats=self._wants_repeats)
        sampler = EpochSampler(feed)
        replaced = {"_feed": feed, "sampler": sampler, "batch_sampler": BatchSampler(feed, sampler)}
        twin.__dict__.update(self.__getstate__() | replaced)
        return twin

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
        return self._new_pass(hands_steps=False, accumulate=None)

    def epochs(self) -> range:
        """Returns the numbers of the epochs that the run has left. A mixture has one."""
        return self._feed.epochs_left()

    def steps(self, accumulate: int | None = None) -> Iterator[list[Any]]:
        """Returns a pass that gives a list of batches for each optimizer step, as many as the run says.

        For a sampler, `accumulate` gives that number in its place, and an epoch's last step may have fewer.
        """
        return self._new_pass(hands_steps=True, accumulate=self._checked_accumulate(accumulate))

    def count_steps(self, epochs: int = 1, accumulate: int | None = None) -> int:
        """Returns how many steps `steps` gives in the first epochs, wherever the loader stands."""
        if operator.index(epochs) < 0:
            raise ValueError(f"epochs must be at least 0, but is {epochs}")
        return self._feed.count_steps(epochs, self._checked_accumulate(accumulate))

    def _checked_accumulate(self, accumulate: int | None) -> int | None:
        if accumulate is None:
            return None
        if operator.index(accumulate) < 1:
            raise ValueError(f"accumulate must be at least 1, but is {accumulate}")
        feed = self._feed
        if accumulate != 1 and isinstance(feed, MixtureFeed):
            raise ValueError(
                "a mixture's run groups its microbatches; set its micro_batch_size, and not accumulate"
            )
        if isinstance(feed, RunFeed) and accumulate != feed.accumulation:
            raise JobError(
                f"each step of the run has {feed.accumulation} batches on each rank, but accumulate is {accumulate}; "
                f"leave it out, or set batches_per_step to {accumulate * feed.world_size}"
            )
        return operator.index(accumulate)

    def state_dict(self) -> dict[str, Any]:
        """Returns the place after the batches that the loop has received. It is the same on all ranks."""
        self._require_state()
        return _state.pack_kind("loader", self._feed._save())

    def load_state_dict(
        self,
        state: Mapping[str, Any],
        rebatch: bool = False,
        *,
        reschedule: bool = False,
        fresh: Iterable[str] = (),
    ) -> None:
        """Moves to a place that was saved on any number of ranks. After an error the loader is where it was.

        With `rebatch`, the sampler may differ from the saved one, and batches what the epoch still owes.
        If `fresh` names the loader, it starts anew where the state does not fit. `reschedule` is for schedulers.
        It also takes the state of the `BatchSampler` in a copied `regimen_torch.py`.
        """
        self._require_state()
        is_of_adapter = isinstance(state, Mapping) and state.keys() == _KEYS_OF_ADAPTER
        if is_of_adapter and isinstance(self._feed, EpochFeed):
            saved = self._feed.from_adapter(state)
        else:
            saved = _state.unpack_kind("loader", state)
        prepare_part(self._key, self._feed, saved, Leeway.of(rebatch, reschedule, fresh))()
        self._feed.block.config._parts.note_own_state(self._feed)
        self._feed._advances += 1

    def _require_state(self) -> None:
        if not self._feed.repeats:
            raise RuntimeError(
                "a loader with repeats=False has no state, because its ranks do not keep in step"
            )

    def _end_pass(self) -> None:
        if self._latest_pass is not None and (earlier := self._latest_pass()) is not None:
            earlier.give_way()

    def _new_pass(self, *, hands_steps: bool, accumulate: int | None) -> Pass:
        _check_options({"in_order": self.in_order})
        self._end_pass()
        run = self._feed.job.run_of(supply=self._feed)
        self._feed.tells_seq_length = (
            run is not None
            and run.has_seq_length
            and _seq_length.takes_seq_length(self.collate_fn, is_needed=run.changes_seq_length)
        )
        new = Pass(self._feed, self._fetch, hands_steps=hands_steps, accumulate=accumulate)
        self._latest_pass = weakref.ref(new)
        return new

    def _fetch(self, batches: Iterator[Indices]) -> Iterator[Any]:
        """Has torch fetch the batches that have these indices."""
        dataset: Any = self.dataset
        collate = self.collate_fn
        offered: Iterator[Any] = batches
        if self._feed.tells_seq_length:
            dataset = _seq_length.WithLength(dataset)
            collate = functools.partial(_seq_length.collate_with_length, collate)
        else:
            offered = (indices for indices, _ in batches)
        # torch reads these as it starts a pass. Users read them too, so they are ours only for the moment.
        with (
            temporarily(self, dataset=dataset, collate_fn=collate),
            temporarily(self.batch_sampler, offered=offered),
        ):
            return super().__iter__()

    def _get_iterator(self) -> Any:
        """Starts torch's workers so that they outlive the signals to the process group."""
        if self.num_workers == 0:
            return super()._get_iterator()
        init = _workers.ShieldedInit(self.worker_init_fn)
        context = self.multiprocessing_context or _workers.default_context()
        # Frameworks read and set these two attributes, so they are ours only for the moment.
        with (
            temporarily(self, worker_init_fn=init, multiprocessing_context=context),
            _workers.starting_workers(context),
        ):
            return super()._get_iterator()

    def __getstate__(self) -> dict[str, Any]:
        # A copy has the place in the data, but neither the running pass nor the workers.
        attributes = vars(self) | {"_latest_pass": None, "_iterator": None}
        # Lightning may record every assignment to a loader's attributes, those two included.
        attributes.pop("__pl_attrs_record", None)
        return attributes

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        self._attach(is_copy=True)


def _feed_of(
    dataset: Any, block: object, sizes: Any, ranks: RankReader, *, repeats: bool
) -> tuple[Feed, Any]:
    """Returns the feed of a built block, and the dataset that takes its indices."""
    if isinstance(block, Sampler):
        prepared = Prepared(block, sizes, length_of(dataset, "the dataset"))
        return EpochFeed(prepared, ranks, repeats=repeats), dataset
    if not isinstance(block, Run | Mixture):
        raise TypeError(
            "sampler must be what config.build gives for a sampled.v1 run or a block of @samplers or @mixtures, "
            f"but is a {type(block).__name__}"
        )
    if sizes is not None:
        raise ValueError(
            "sizes is for a sampler; a mixture's run sets the size of its batches, and a sampled run has its own data"
        )
    if not repeats:
        raise ValueError(
            "repeats=False is for a sampler; the steps of a mixture or a sampled run include repeats"
        )
    if isinstance(block, Mixture):
        return MixtureFeed(block, ranks), join_sources(dataset, block.sources)
    sources = sources_of(block)
    feed = WeightedFeed(block, ranks) if sources else SampledFeed(block, ranks)
    if sources.keys() - {""}:
        return feed, join_sources(dataset, sources)
    samples = sources.get("", feed.samples)
    if (length := length_of(dataset, "the dataset")) != samples:
        raise JobError(
            f"the data of the run {block.path!r} has {samples} samples, but the dataset has {length}; "
            "give the run the sizes, or the number, of this dataset's samples"
        )
    return feed, dataset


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
