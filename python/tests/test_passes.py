"""Where a loader's passes start, what its batches are told, and the loader of a sampled run."""

import copy
import functools
import itertools
import pathlib
import pickle

import pytest

pytest.importorskip("torch")

from job_support import BY_EIGHT, RUNS, SIZES, Loop, advance

import regimen
from regimen.torch import DataLoader

BUDGET = 'sampler = { "@samplers" = "token_budget.v1", max_tokens = 60 }\n'


def loader_of(config, data, samples=256, **options):
    return DataLoader(range(samples), config.build(data), **{"collate_fn": list} | options)


def take(loader, count):
    return list(itertools.islice(loader, count))


@pytest.mark.parametrize("data", RUNS)
def test_the_pass_after_a_break_goes_on(load, data):
    whole, capped = loader_of(load(RUNS[data]), data), loader_of(load(RUNS[data]), data)
    assert [batch for _ in range(9) for batch in take(capped, 3)] == take(whole, 27)


def test_a_loader_without_repeats_starts_again(load):
    loader = loader_of(load(BY_EIGHT), "sampler", repeats=False)
    assert take(loader, 3) == take(loader, 3) == list(loader)[:3]


def test_a_loader_that_validates_starts_again(load):
    loop = Loop(load(RUNS["sampler"]), "sampler")
    validation = loader_of(loop.config, "sampler", name="validation")
    first = take(validation, 3)
    for _ in range(3):
        loop.train(2)
        assert take(validation, 3) == first


@pytest.mark.parametrize("data", RUNS)
@pytest.mark.parametrize("look", [lambda loader: next(iter(loader)), lambda loader: next(loader.steps())])
def test_looks_before_the_first_step_lose_nothing(load, data, look):
    plain, looking = Loop(load(RUNS[data]), data), Loop(load(RUNS[data]), data)
    assert look(looking.loader) == look(looking.loader)
    assert looking.config.state_dict() == plain.config.state_dict()
    assert looking.train(3) == plain.train(3)

    resumed = Loop(load(RUNS[data]), data)
    resumed.config.load_state_dict(plain.config.state_dict())
    look(resumed.loader)
    assert resumed.train() == plain.train()


@pytest.mark.parametrize("data", RUNS)
def test_a_loop_of_looks_moves_on(load, data):
    batches = take(loader_of(load(RUNS[data]), data), 4)
    unscheduled = loader_of(load(RUNS[data]), data)
    assert [next(iter(unscheduled)) for _ in range(5)] == batches[:1] + batches

    loop = Loop(load(RUNS[data]), data, check=False)
    assert [(next(iter(loop.loader)), loop.step())[0] for _ in range(4)] == batches


def test_a_look_at_a_loader_that_the_loop_does_not_train_on_loses_nothing(load):
    loop = Loop(load(RUNS["sampler"]), "sampler")
    first = next(iter(loop.loader))
    advance(loop.scheduler, 5)
    assert next(iter(loop.loader)) == first


@pytest.mark.parametrize("length", ["epochs=2.5", "steps=23", "samples=700", "tokens=5000"])
def test_a_sampled_run_has_the_same_steps_on_any_ranks(load, length):
    def steps(ranks, state=None, count=None):
        merged = {}
        for rank in range(ranks):
            loop = Loop(load(RUNS["run"], "~run.epochs", f"run.{length}"), "run", rank=rank, world_size=ranks)
            if state:
                loop.config.load_state_dict(state)
            for step, rate, batches in loop.train(count):
                merged.setdefault((step, rate), []).extend(batches)
        return {key: sorted(batches) for key, batches in merged.items()}, loop.config

    whole, config = steps(1)
    run = config.build("run")
    assert len(whole) == run.steps == config.values["lr"]["total_steps"]
    assert (
        sum(SIZES[index] for batches in whole.values() for batch in batches for index in batch) == run.tokens
    )
    for stop in [1, run.step_at(epochs=1), run.steps - 2, run.steps]:
        first, stopped = steps(2, count=stop)
        assert first | steps(4, stopped.state_dict())[0] == whole


def test_the_epochs_of_a_sampled_run_end_with_it(load):
    config = load(RUNS["run"], "run.epochs=2.5")
    loader, run = loader_of(config, "run", rank=1, world_size=2), config.build("run")
    starts = [run.step_at(epochs=epochs) for epochs in (0, 1, 2, 2.5)]
    assert (list(loader.epochs()), loader.count_steps(2), loader.count_steps(9)) == (
        [0, 1, 2],
        starts[2],
        run.steps,
    )
    for epoch, (start, end) in enumerate(itertools.pairwise(starts)):
        assert len(loader) == 2 * (end - start)
        assert [loader.epoch for _ in loader] == [epoch] * 2 * (end - start)
    assert (loader.epoch, list(loader.epochs()), list(loader)) == (3, [], [])


def test_a_loop_that_sets_the_epochs_of_a_sampled_run_gets_none_twice(load):
    first, resumed = loader_of(load(RUNS["run"]), "run"), loader_of(load(RUNS["run"]), "run")
    list(first)
    resumed.load_state_dict(first.state_dict())
    resumed.set_epoch(0)
    assert list(resumed) == []
    resumed.set_epoch(1)
    assert list(resumed) == list(first)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda loop: pickle.loads(pickle.dumps(loop))])
def test_a_copy_of_a_job_over_a_sampled_run_goes_on(load, clone):
    loop = Loop(load(RUNS["run"]), "run")
    loop.train(5)
    assert clone(loop).train() == loop.train()


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (
            lambda config: loader_of(config, "run", 255),
            regimen.JobError,
            "256 samples, but the dataset has 255",
        ),
        (
            lambda config: list(loader_of(config, "run", rank=0, world_size=3)),
            regimen.JobError,
            "must be 1, 2 or 4",
        ),
        (lambda config: loader_of(config, "run").steps(2), regimen.JobError, "has 4 batches"),
        (lambda config: loader_of(config, "run", sizes=SIZES), ValueError, "sizes is for a sampler"),
        (
            lambda config: loader_of(config, "run", repeats=False),
            ValueError,
            "repeats=False is for a sampler",
        ),
        (lambda config: config.build("run").microbatches_at(0, 1), ValueError, "no microbatches"),
        (lambda config: config.replace(sizes={"sampler": 3}), regimen.ConfigError, "takes no sizes"),
        (lambda config: config.replace(sizes={"dta": 3}), regimen.ConfigError, "did you mean data"),
        (lambda config: config.replace(sizes={"data": [1, -1]}), ValueError, r"sizes\[1\].*negative"),
        (lambda config: config.replace(sizes={"data": [100]}), regimen.ConfigError, "max_tokens"),
        (lambda config: config.replace(sizes=SIZES), TypeError, "must map the key path"),
    ],
)
def test_a_wrong_use_of_a_sampled_run_is_refused(load, use, error, message):
    with pytest.raises(error, match=message):
        use(load(RUNS["run"]))


def test_a_run_without_a_sampler_is_no_sampler(load):
    with pytest.raises(ValueError, match="a run of sampled.v1"):
        loader_of(load(RUNS["sampler"]), "run")


def test_what_needs_sizes_waits_for_them(load):
    config = load(RUNS["run"] + "model.width = 3", sizes=None)
    assert config.build("model") == {"width": 3}
    assert config.values["lr"]["total_steps"] == "${calc: steps(run)}"
    for path in ["lr", "lr.total_steps", "run", "data", ""]:
        with pytest.raises(regimen.ConfigError, match=r'sizes=\{"data": lengths\}'):
            config.build(path)
    given = config.replace(sizes={"data": SIZES})
    assert given.fingerprint() == config.fingerprint()
    assert (
        pickle.loads(pickle.dumps(given.replace(["run.epochs=8"]))).build("run").steps
        > given.build("run").steps
    )
    assert config.replace(sizes={"run.data": 900}).build("run").tokens == 4 * 900


def test_loading_warns_by_the_real_length(load):
    with pytest.warns(regimen.ConfigWarning, match="ends-early"):
        load(RUNS["run"], "lr.total_steps=10")


def test_a_sampler_that_looks_at_sizes_takes_the_only_dataset(load):
    pathlib.Path("sizes.txt").write_text("30\n" * 10)
    data = 'data = { "@datasets" = "manifest.v1", path = "sizes.txt" }\n'
    assert [len(batch) for batch in loader_of(load(BUDGET + data), "sampler", 10)] == [2] * 5
    assert len(loader_of(load(BY_EIGHT + data), "sampler", 24)) == 3
    for text, message in [
        (BUDGET, "no block of @datasets"),
        (BUDGET + data + "other." + data, "several blocks"),
    ]:
        with pytest.raises(ValueError, match=message):
            loader_of(load(text), "sampler", 10)


def test_a_state_that_was_saved_without_sizes_goes_on_with_rebatch(load):
    without = loader_of(load(BUDGET), "sampler", sizes=[1] * 256)
    seen = take(without, 2)
    loader = loader_of(load(BUDGET), "sampler", sizes=SIZES)
    with pytest.raises(regimen.StateError, match="rebatch=True"):
        loader.load_state_dict(without.state_dict())
    loader.load_state_dict(without.state_dict(), rebatch=True)
    rest = list(loader)
    assert sorted(itertools.chain(*seen, *rest)) == list(range(256))
    assert max(len(batch) * max(SIZES[index] for index in batch) for batch in rest) <= 60


LONGER = """
run = { "@runs" = "run.v1", steps = 4, batch_size = 16, micro_batch_size = 8, seq_length = 8, changes = [{ steps = 3, seq_length = 16 }] }
lr = { "@schedules" = "constant.v1", rate = 0.1 }
"""
LONGER_DATA = {
    "mixture": LONGER + 'mixture = { "@mixtures" = "mixture.v1", run = "${run}", sources.a.samples = 256 }',
    "sampler": LONGER + BY_EIGHT,
}


def length_of(samples, seq_length):
    return seq_length


@pytest.mark.parametrize("data", LONGER_DATA)
@pytest.mark.parametrize("workers", [0, 1])
def test_the_sequence_length_of_each_step_reaches_the_data(load, data, workers):
    assert (
        take(loader_of(load(LONGER_DATA[data]), data, collate_fn=length_of, num_workers=workers), 8)
        == [8] * 6 + [16] * 2
    )

    loop = Loop(load(LONGER_DATA[data]), data, collate_fn=length_of)
    for _ in take(loop.loader.steps(), 2):
        loop.step()
    resumed = Loop(load(LONGER_DATA[data]), data, collate_fn=length_of, num_workers=workers)
    resumed.config.load_state_dict(loop.config.state_dict())
    assert take(resumed.loader.steps(), 2) == [[8, 8], [16, 16]]
    assert (resumed.loader.dataset, resumed.loader.collate_fn) == (range(256), length_of)

    with pytest.raises(regimen.JobError, match="seq_length"):
        next(iter(loader_of(load(LONGER_DATA[data]), data)))


def test_a_length_that_the_user_has_bound_stays_while_the_run_keeps_its_own(load):
    config = load(LONGER_DATA["mixture"], "run.changes=[]")
    assert set(loader_of(config, "mixture", collate_fn=functools.partial(length_of, seq_length=9))) == {9}
