"""The loader of a mixture, in one process."""

from itertools import islice

import pytest

pytest.importorskip("torch")

from loader_support import CONFIG, flat, loader_of, printed

import regimen
from regimen.torch import DataLoader

RANK_1_OF_2 = ("--rank=1", "--world-size=2")


@pytest.mark.parametrize("options", [{}, {"num_workers": 2, "persistent_workers": True}])
def test_steps_are_the_runs_and_a_break_goes_back_to_the_last_whole_step(options):
    expected = printed("mixture", *RANK_1_OF_2)
    loader = loader_of("mixture", rank=1, world_size=2, **options)
    assert (len(loader), loader.count_steps()) == (len(expected), 12)
    assert list(islice(loader, 4)) == expected[:4]
    loader.set_epoch(3)
    steps = list(loader.steps())
    assert [len(step) for step in steps] == [3] * 5 + [6] * 6
    assert flat(steps) == expected[3:]
    assert (len(loader), list(loader)) == (len(expected), [])


def test_a_long_run_crosses_the_blocks_in_which_it_is_fetched():
    overrides = ["run.steps=1500", "mixture.sources.web.samples=20000", "mixture.sources.code.samples=9000"]
    assert list(loader_of("mixture", overrides)) == printed(
        "mixture", *(f"--set={each}" for each in overrides)
    )


def test_a_state_resumes_on_other_ranks_and_in_a_longer_run():
    stopped = loader_of("mixture", world_size=3, num_workers=1)
    list(islice(stopped.steps(), 4))
    loader = loader_of("mixture", ["run.steps=20"], rank=1, world_size=2)
    loader.load_state_dict(stopped.state_dict())
    rest = printed("mixture", *RANK_1_OF_2, "--from-step=4", "--set=run.steps=20")
    assert len(loader) == 4 * 2 + len(rest)
    assert list(loader) == rest

    with pytest.raises(regimen.StateError, match="seed"):
        loader_of("mixture", ["mixture.seed=1"]).load_state_dict(stopped.state_dict())
    with pytest.raises(regimen.StateError, match="not that of a loader with a mixture"):
        loader.load_state_dict(loader_of("random").state_dict())


def test_a_state_from_mid_step_starts_that_step_again():
    stopped = loader_of("mixture", rank=1, world_size=2)
    list(islice(stopped, 4))
    loader = loader_of("mixture", rank=1, world_size=2)
    loader.load_state_dict(stopped.state_dict())
    assert list(loader) == printed("mixture", *RANK_1_OF_2, "--from-step=1")


def test_a_step_that_cannot_be_split_fails_only_when_the_loop_reaches_it():
    loader = loader_of("mixture", ["run.changes=[{steps=6, batch_size=14}]"], world_size=2, num_workers=2)
    assert len(loader) > 6 * 3
    steps = loader.steps()
    assert len(list(islice(steps, 6))) == 6
    with pytest.raises(ValueError, match="mixture: at step 6"):
        next(steps)


@pytest.mark.parametrize(
    ("run", "microbatches"),
    [
        ({"batch_size": 12}, 12),
        (
            {
                "batch": {
                    "@microbatches": "constant.v1",
                    "global_batch_size": 12,
                    "micro_batch_size": 3,
                    "data_parallel_size": 2,
                }
            },
            24,
        ),
    ],
)
def test_the_length_fits_each_way_of_splitting_a_step(tmp_path, run, microbatches):
    file = tmp_path / "run.toml"
    file.write_text(
        '[data]\n"@mixtures" = "mixture.v1"\nsources.web.samples = 500\nrun = { "@runs" = "run.v1", steps = 12 }'
    )
    config = regimen.load(file, {f"data.run.{key}": value for key, value in run.items()})
    loader = DataLoader(range(500), config.build("data"), rank=0, world_size=2)
    batches = list(loader)
    assert len(loader) == len(batches) == microbatches
    assert len(set(map(int, flat(batches)))) == 12 * 6


class Bulk:
    """A dataset that can only be read many samples at a time."""

    def __init__(self, name, length):
        self.name = name
        self.length = length
        self.calls = 0

    def __len__(self):
        return self.length

    def __getitems__(self, indices):
        self.calls += 1
        return [[self.name, index] for index in indices]


def test_getitems_is_forwarded_once_for_each_source_of_a_batch():
    web = Bulk("web", 200)
    datasets = {"web": web, "code": [["code", i] for i in range(40)]}
    batches = list(DataLoader(datasets, regimen.load(CONFIG).build("mixture"), collate_fn=list))
    assert batches == printed("mixture")
    assert web.calls == sum(any(name == "web" for name, _ in batch) for batch in batches)


@pytest.mark.parametrize(
    ("dataset", "options", "message"),
    [
        (range(200), {}, "must map each of 'code', 'web'"),
        ({"web": range(200)}, {}, "no dataset for the source 'code'"),
        (
            {"web": range(200), "code": range(41)},
            {},
            "'code' has 41 samples, but its source has samples = 40",
        ),
        ({"web": range(200), "cod": range(40)}, {}, "a dataset for 'cod'"),
        ({}, {"sizes": [1]}, "sizes is for a sampler"),
        ({}, {"repeats": False}, "repeats=False is for a sampler"),
    ],
)
def test_bad_arguments_are_explained(dataset, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        DataLoader(dataset, regimen.load(CONFIG).build("mixture"), **options)


def test_the_run_alone_decides_the_steps():
    loader = loader_of("mixture")
    with pytest.raises(ValueError, match="micro_batch_size"):
        loader.steps(2)
    with pytest.raises(ValueError, match="one pass"):
        loader.count_steps(2)
