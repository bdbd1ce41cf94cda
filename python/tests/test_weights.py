"""Weighted data, skips and branches in a plain loop. The frameworks' own tests have a blend among their kinds of job."""

import collections
import itertools

import pytest

pytest.importorskip("torch")

from job_support import advance, sgd

import regimen
from regimen.torch import DataLoader, LRScheduler

RUN = """
sampler = { "@samplers" = "random.v1", batch_size = 4 }
run = { "@runs" = "sampled.v1", data = "${data}", sampler = "${sampler}", batches_per_step = 2, steps = 30 }
"""
BLEND = RUN + 'data = { "@datasets" = "blend.v1", alpha = 0, sources = { b.data = 40, a.data = 200 } }\n'
CLASSES = RUN + 'data = { "@datasets" = "weighted.v1", data = 60, classes = { "@datasets" = "given.v1" } }\n'
SOURCES = {"b": [f"b{i}" for i in range(40)], "a": [f"a{i}" for i in range(200)]}


def loader_of(config, datasets=SOURCES, **options):
    return DataLoader(datasets, config.build("run"), collate_fn=list, **options)


def test_a_blend_is_one_pass_over_its_datasets():
    loader = loader_of(regimen.loads(BLEND))
    assert (len(loader), loader.count_steps(), loader.epochs()) == (60, 30, range(1))
    loader.set_epoch(3)
    steps = list(loader.steps())
    assert [len(batches) for batches in steps] == [2] * 30
    counts = collections.Counter(sample for batches in steps for batch in batches for sample in batch)
    assert [counts[sample] for sample in SOURCES["b"]] == [3] * 40
    assert sum(counts[sample] for sample in SOURCES["a"]) == 120
    assert (list(loader), loader.epochs()) == ([], range(0))


def test_a_blend_resumes_on_other_ranks_and_passes_over_a_new_skip():
    whole = list(loader_of(regimen.loads(BLEND, ["run.steps=33"])).steps())
    config = regimen.loads(BLEND)
    loader = loader_of(config, num_workers=1)
    assert list(itertools.islice(loader.steps(), 7)) == whole[:7]
    for rank in range(2):
        resumed = regimen.loads(BLEND, ["run.skips=[{ at = 7, steps = 3 }]"])
        resumed.load_state_dict(config.state_dict())
        assert list(loader_of(resumed, rank=rank, world_size=2)) == [step[rank] for step in whole[10:]]

    edited = regimen.loads(BLEND, ["run.skips=[{ at = 6, steps = 3 }]"])
    with pytest.raises(regimen.StateError, match="the skips before step 7 were"):
        loader_of(edited).load_state_dict(loader.state_dict())


@pytest.mark.parametrize("kind", [list, "numpy"])
def test_classes_may_be_text(kind):
    labels = ["cat"] * 50 + ["d\udce9g"] * 10
    given = pytest.importorskip("numpy").array(labels) if kind == "numpy" else labels
    batches = loader_of(regimen.loads(CLASSES, sizes={"data.classes": given}), labels)
    assert list(collections.Counter(itertools.chain(*batches)).values()) == [120, 120]


def test_mistakes():
    with pytest.raises(ValueError, match="no dataset for .* 'b'"):
        loader_of(regimen.loads(BLEND), {"a": SOURCES["a"]})
    with pytest.raises(regimen.JobError, match="has 60 samples, but the dataset has 59"):
        loader_of(regimen.loads(CLASSES, sizes={"data.classes": [0] * 60}), range(59))
    with pytest.raises(TypeError, match="that of sample 1 is not"):
        regimen.loads(CLASSES, sizes={"data.classes": ["cat", None]})
    with pytest.raises(regimen.ConfigError, match="these are text"):
        regimen.loads(RUN + 'data."@datasets" = "given.v1"', sizes={"data": ["1", "2"]})
    with pytest.raises(ValueError, match="can only be the data of a sampled.v1 run"):
        config = regimen.loads(BLEND)
        DataLoader(range(240), config.build("sampler"), sizes=config.build("data"))


@pytest.mark.parametrize("whose", ["config", "scheduler"])
def test_a_plateau_keeps_its_cuts_inside_a_branch(whose):
    plateau = '{ "@schedules" = "plateau.v2", schedule = 0.8, factor = 0.5, patience = 0 }'

    def start(lr):
        config = regimen.loads(f"lr = {lr}")
        scheduler = LRScheduler(sgd(), config.build("lr"))
        return scheduler, {"config": config, "scheduler": scheduler}[whose]

    scheduler, saving = start(plateau)
    for _ in range(2):
        advance(scheduler, 2)
        scheduler.observe(1.0)
    branch = '{ "@schedules" = "branch.v1", schedule = %s, at = %d, phases = [{ until = 8, to = 0 }] }'
    scheduler, restoring = start(branch % (plateau, 4))
    restoring.load_state_dict(saving.state_dict())
    advance(scheduler, 2)
    scheduler.observe(1.0)
    assert scheduler.get_last_lr() == [pytest.approx(0.2)]
    with pytest.raises(regimen.StateError, match="the branch is at step 2, but .* a score from step 4"):
        start(branch % (plateau, 2))[1].load_state_dict(saving.state_dict())
