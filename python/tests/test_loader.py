"""The loader of a sampler, in one process."""

import copy
import gc
import pickle
import warnings
from itertools import islice

import pytest

torch = pytest.importorskip("torch")

from loader_support import CONFIG, LENGTHS, SAMPLES, flat, loader_of, printed

import regimen
from regimen.torch import DataLoader


def take(loader, count):
    return list(islice(loader, count))


@pytest.mark.parametrize("options", [{}, {"num_workers": 2}, {"num_workers": 2, "persistent_workers": True}])
def test_passes_are_the_epochs_that_the_command_prints(options):
    loader = loader_of("budget", rank=1, world_size=3, **options)
    assert isinstance(loader, torch.utils.data.DataLoader)
    epochs = [printed("budget", f"--epoch={epoch}", "--rank=1", "--world-size=3") for epoch in range(3)]
    assert epochs[0] != epochs[1]
    assert [take(loader, 2) + list(loader), list(loader), list(loader)] == epochs
    assert loader.epoch == 3


def test_batches_cross_the_blocks_in_which_they_are_fetched():
    sampler = regimen.load(CONFIG, {"random.batch_size": 100}).build("random")
    samples = range(50_001)
    torchs = torch.utils.data.BatchSampler(torch.utils.data.DistributedSampler(samples, 1, 0), 100, False)
    assert list(DataLoader(samples, sampler, collate_fn=list)) == list(torchs)


def test_the_length_is_that_of_the_whole_current_epoch():
    loader = loader_of("growing")
    lengths = [len(printed("growing", f"--epoch={epoch}")) for epoch in range(3)]
    assert len(set(lengths)) == 3
    for length in lengths:
        assert len(loader) == length
        assert [len(loader) for _ in loader] == [length] * length


def test_a_pass_is_finished_with_its_last_batch_even_if_nobody_asks_for_more():
    loader = loader_of("random")
    batches = iter(loader)
    for _ in range(len(loader)):
        next(batches)
    assert list(loader) == printed("random", "--epoch=1")


def test_set_epoch_counts_after_iter_and_on_the_sampler():
    loader = loader_of("random", num_workers=1)
    assert isinstance(loader.sampler, torch.utils.data.DistributedSampler)
    batches = iter(loader)
    loader.sampler.set_epoch(5)
    first = next(batches)
    loader.set_epoch(5)
    assert [first, *batches] == printed("random", "--epoch=5")
    loader.set_epoch(5)
    assert list(loader) == printed("random", "--epoch=5")


def test_steps_group_the_batches_and_are_counted():
    loader = loader_of("growing")
    count = loader.count_steps(3, accumulate=3)
    epochs = [list(loader.steps(3)) for _ in range(3)]
    assert sum(map(len, epochs)) == count == loader.count_steps(3, 3)
    batches = printed("growing")
    assert epochs[0] == [batches[i : i + 3] for i in range(0, len(batches), 3)]
    assert len(epochs[0][-1]) < 3


@pytest.mark.parametrize("world_size", [3, 2, 5])
def test_a_state_counts_what_the_loop_received_and_resumes_on_any_ranks(world_size):
    stopped = [loader_of("budget", rank=rank, world_size=3, num_workers=rank) for rank in range(3)]
    seen = [flat(take(loader, 2)) for loader in stopped]
    state = stopped[0].state_dict()
    assert [loader.state_dict() for loader in stopped] == [state] * 3
    for rank in range(world_size):
        rest = printed("budget", "--resume=3:2", f"--rank={rank}", f"--world-size={world_size}")
        loader = loader_of("budget", rank=rank, world_size=world_size)
        loader.load_state_dict(state)
        loader.set_epoch(0)
        assert len(loader) == 2 + len(rest)
        assert take(loader, 1) == rest[:1]
        assert list(loader) == rest
        assert list(loader) == printed("budget", "--epoch=1", f"--rank={rank}", f"--world-size={world_size}")
        seen.append(flat(rest))
    assert sorted(flat(seen)) == list(range(SAMPLES))


def test_a_state_from_the_end_of_an_epoch_never_repeats_the_epoch():
    loader = loader_of("random")
    states = [loader.state_dict() for _ in loader]
    len(loader)
    assert loader.state_dict() == states[-1]
    following = printed("random", "--epoch=1")

    loader.load_state_dict(states[-1])
    assert (loader.epoch, list(loader)) == (1, following)

    loader.load_state_dict(states[-1])
    loader.set_epoch(0)
    assert list(loader) == []
    loader.set_epoch(1)
    assert list(loader) == following


def test_the_configs_state_waits_for_the_loader_and_rolls_a_running_pass_back():
    def made(config):
        return DataLoader(range(SAMPLES), config.build("random"), collate_fn=list, name="train")

    config = regimen.load(CONFIG)
    batches = iter(made(config))
    take(batches, 3)
    state = config.state_dict()
    take(batches, 4)
    config.load_state_dict(state)
    assert list(batches) == printed("random")[3:]

    resumed = regimen.load(CONFIG)
    resumed.load_state_dict(state)
    assert list(made(resumed)) == printed("random")[3:]


def test_other_parameters_are_refused_unless_the_caller_asks_to_rebatch():
    stopped = loader_of("random")
    seen = take(stopped, 5)
    halved = loader_of("random", {"random.batch_size": 2})
    with pytest.raises(regimen.StateError, match="batch_size was 4, and is 2.*rebatch=True"):
        halved.load_state_dict(stopped.state_dict())
    halved.load_state_dict(stopped.state_dict(), rebatch=True)
    again = loader_of("random", {"random.batch_size": 2})
    again.load_state_dict(halved.state_dict())
    rest = take(halved, 3)
    again.load_state_dict(halved.state_dict())
    rest += list(again)
    assert max(map(len, rest)) == 2
    assert sorted(flat(seen + rest)) == list(range(SAMPLES))


def test_foreign_state_is_refused_and_changes_nothing():
    loader = loader_of("random")
    take(loader, 3)
    before = loader.state_dict()
    for foreign, message in [
        (loader_of("random", sizes=LENGTHS[::-1]).state_dict(), "other data"),
        (loader_of("mixture").state_dict(), "not that of a loader with a sampler"),
        (regimen.load(CONFIG).state_dict(), "not the state of a loader"),
        ({"weight": 1}, "no state of regimen"),
    ]:
        with pytest.raises(regimen.StateError, match=message):
            loader.load_state_dict(foreign)
        assert loader.state_dict() == before


def test_sizes_may_be_a_sequence_an_array_or_rows():
    expected = printed("budget")
    rows = [(length, 1) for length in LENGTHS]
    for sizes in [LENGTHS, tuple(LENGTHS), torch.tensor(LENGTHS), list(torch.tensor(LENGTHS)), rows]:
        assert list(loader_of("budget", sizes=sizes)) == expected
    assert len(regimen.load(CONFIG).build("sizes")) == SAMPLES


def test_evaluation_sees_each_sample_once_and_has_no_state():
    loaders = [loader_of("random", rank=rank, world_size=4, repeats=False) for rank in range(4)]
    passes = [list(loader) for loader in loaders]
    assert sorted(flat(flat(passes))) == list(range(SAMPLES))
    assert [list(loader) for loader in loaders] == passes
    assert [len(loader) for loader in loaders] == [len(batches) for batches in passes]
    with pytest.raises(RuntimeError, match="has no state"):
        loaders[0].state_dict()
    config = regimen.load(CONFIG)
    before = config.state_dict()
    DataLoader(range(SAMPLES), config.build("random"), repeats=False)
    assert config.state_dict() == before


@pytest.mark.parametrize("variable", ["WORLD_SIZE", "SLURM_NTASKS"])
def test_a_launcher_without_a_process_group_is_an_error_at_first_use(monkeypatch, variable):
    monkeypatch.setenv(variable, "2")
    loader = loader_of("random", rank=None, world_size=None)
    loader.load_state_dict(loader_of("random").state_dict())
    for use in (len, list):
        with pytest.raises(RuntimeError, match=f"{variable} is 2, but there is no process group"):
            use(loader)


def test_dropped_samples_are_warned_of_once_on_rank_0(tmp_path):
    manifest = tmp_path / "train.jsonl"
    manifest.write_text("".join(f'{{"length": {n}}}\n' for n in [*LENGTHS[1:], 500]))
    overrides = {"sizes.path": str(manifest), "budget.oversize": "skip"}
    texts = []
    for rank in range(2):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            loader = loader_of("budget", overrides, rank=rank, world_size=2)
            list(loader)
            list(loader)
        caught = [warning for warning in caught if warning.category is UserWarning]
        assert all(warning.filename == __file__ for warning in caught)
        texts.append([str(warning.message) for warning in caught])
    (dropped,) = texts[0]
    assert "epoch 0 drops 1 sample (index 100)" in dropped
    assert texts[1] == []


def test_samples_that_a_manifest_leaves_out_count_in_its_length():
    overrides = {"sizes.max_size": 30}
    with pytest.warns(UserWarning, match="drops"):
        seen = flat(loader_of("budget", overrides))
    assert sorted(seen) == [index for index, length in enumerate(LENGTHS) if length <= 30]


def test_a_batch_size_schedule_goes_on_after_a_change_of_ranks():
    sizes = []
    state = None
    for world_size in [1, 3, 2]:
        loader = loader_of("growing", world_size=world_size)
        if state:
            loader.load_state_dict(state)
        for _ in range(2):
            *whole, _ = map(len, loader)
            sizes += [*whole, None]  # An epoch's last batch may be short.
        state = loader.state_dict()
    schedule = regimen.load(CONFIG).build("growing.batch_size")
    assert sizes == [size and int(schedule(number)) for number, size in enumerate(sizes)]
    assert len(set(sizes)) > 4


def test_no_other_loader_can_read_the_batches():
    loader = loader_of("random")
    take(loader, 1)
    for options in [{"batch_sampler": loader.batch_sampler}, {"sampler": loader.sampler}]:
        with pytest.raises(RuntimeError, match="prepare only the model and the optimizer"):
            next(iter(torch.utils.data.DataLoader(loader.dataset, **options)))


def test_a_later_pass_ends_an_earlier_one_loudly():
    loader = loader_of("random")
    earlier = iter(loader)
    next(earlier)
    next(iter(loader))
    with pytest.raises(RuntimeError, match="a later iter"):
        next(earlier)


def test_a_batch_that_fails_is_not_counted_and_not_lost():
    expected = printed("random")
    failures = [OSError("the disk is away")]

    def collate(batch):
        if batch == expected[3] and failures:
            raise failures.pop()
        return batch

    loader = loader_of("random", collate_fn=collate)
    steps = loader.steps(2)
    next(steps)
    before = loader.state_dict()
    with pytest.raises(OSError, match="the disk is away"):
        next(steps)
    assert loader.state_dict() == before
    assert flat(steps) == expected[2:]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda loader: pickle.loads(pickle.dumps(loader))])
def test_a_copy_keeps_the_place_and_belongs_to_its_own_config(clone):
    loader = loader_of("budget", num_workers=1, persistent_workers=True)
    list(loader)
    batches = iter(loader)
    next(batches)
    copied = clone(loader)
    assert copied._feed.block.config.state_dict() == loader._feed.block.config.state_dict()
    assert list(copied) == printed("budget", "--epoch=1")[1:]
    assert list(batches) == printed("budget", "--epoch=1")[1:]


def test_the_engine_frees_what_a_dropped_loader_prepared():
    config = regimen.load(CONFIG)
    loader = DataLoader(range(9), config.build("random"), repeats=False)
    handle = loader._feed.prepared._handle
    del loader
    gc.collect()
    DataLoader(range(9), config.build("random"), repeats=False)
    with pytest.raises(ValueError, match="no prepared sampler"):
        config._session.call("sampler.describe", prepared=handle)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"sizes": LENGTHS[1:]}, ValueError, "the dataset has 101 samples, but sizes has 100"),
        ({"sizes": [-1, *LENGTHS[1:]]}, ValueError, r"sizes\[0\]"),
        ({"sizes": []}, ValueError, "sizes is empty"),
        ({"sizes": ["long"] * SAMPLES}, TypeError, "must hold a number"),
        ({"sizes": [(1, 2), (3,)]}, ValueError, "sample 1 has 1"),
        ({"sizes": "lengths.txt"}, TypeError, "but is a str"),
        ({"in_order": False}, ValueError, "in_order=False"),
        ({"batch_size": 8}, TypeError, "takes no batch_size"),
        ({"rank": 1}, ValueError, "rank must be from 0 to 0"),
        ({"world_size": None}, ValueError, "both rank and world_size"),
    ],
)
def test_bad_arguments_are_explained(options, error, message):
    with pytest.raises(error, match=message):
        loader_of("budget", **options)


def test_a_wrong_dataset_or_sampler_is_explained():
    config = regimen.load(CONFIG)
    sampler = config.build("budget")
    with pytest.raises(ValueError, match="the dataset has 7 samples, but the block sizes has 101"):
        DataLoader(range(7), sampler, sizes=config.build("sizes"))
    with pytest.raises(ValueError, match="same config"):
        DataLoader(range(SAMPLES), sampler, sizes=regimen.load(CONFIG).build("sizes"))
    with pytest.raises(TypeError, match="samples by index"):
        DataLoader(iter(range(7)), sampler)
    with pytest.raises(TypeError, match="@samplers or @mixtures"):
        DataLoader(range(7), config.build("sizes"))


def test_a_process_group_that_appears_after_a_first_look_still_counts(monkeypatch):
    loader = loader_of("random", rank=None, world_size=None)
    assert take(loader, 1) == printed("random")[:1]
    monkeypatch.setattr(torch.distributed, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.distributed, "get_rank", lambda group=None: 1)
    monkeypatch.setattr(torch.distributed, "get_world_size", lambda group=None: 2)
    expected = printed("random", "--rank=1", "--world-size=2")
    assert len(loader) == len(expected)
    assert list(loader) == expected
