"""Resuming after an edit, and the groups of an optimizer."""

import json

import pytest

torch = pytest.importorskip("torch")

from job_support import BY_EIGHT, LR, RUNS, SIZES, Loop, advance, sgd

import regimen
from regimen.torch import DataLoader, LRScheduler

pytestmark = pytest.mark.filterwarnings("ignore::regimen.ConfigWarning")

STABLE = """
run = { "@runs" = "run.v1", steps = 100, batch_size = 8, seq_length = 4 }
[lr]
"@schedules" = "plateau.v2"
factor = 0.5
patience = 0
[lr.schedule]
"@schedules" = "warmup_stable_decay.v1"
max_rate = 1
warmup_steps = 2
decay_steps = 10
total_steps = "${calc: steps(run)}"
"""


def stopped(config, steps=50, path="lr"):
    """Returns a scheduler whose plateau has cut the rate once."""
    scheduler = LRScheduler(sgd(), config.build(path))
    for score in (1.0, 2.0):
        advance(scheduler, steps // 2)
        scheduler.observe(score)
    return scheduler


@pytest.mark.parametrize("whole", [True, False], ids=["the config's state", "the scheduler's state"])
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("run.steps=400", None),
        ("lr.factor=0.1", None),
        ("lr.schedule.warmup_steps=7", None),
        ("run.changes=[{steps=50, batch_size=16}]", None),
        ("lr.schedule.max_rate=2", "step 49 was taken at the rate 1, but the config now gives it 2,"),
        ("run.steps=55", "step 49 was taken at the rate 1, but"),
        ("run.batch_size=16", "had 400 samples, but the run now gives them 800"),
        ("run.changes=[{steps=49, seq_length=5}]", "had 1600 tokens, but the run now gives them 1608"),
    ],
)
def test_an_edited_past_is_refused_and_an_edited_future_is_not(load, edit, message, whole):
    before, after = load(STABLE), load(STABLE, edit)
    old, new = stopped(before), LRScheduler(sgd(), after.build("lr"), scales=[3])
    state, target = (before.state_dict(), after) if whole else (old.state_dict(), new)
    if message:
        with pytest.raises(regimen.StateError, match=message + ".*reschedule=True"):
            target.load_state_dict(state)
        assert new.last_epoch == 0
    target.load_state_dict(state, reschedule=bool(message))
    assert (new.last_epoch, new.get_last_lr()) == (50, [3 * 0.5 * after.build("lr.schedule")(50)])


def test_a_scheduler_that_is_made_after_the_restore_checks_its_past(load):
    state = stopped(load(STABLE))._config.state_dict()
    config = load(STABLE, "lr.schedule.max_rate=2")
    config.load_state_dict(state)
    with pytest.raises(regimen.StateError, match="reschedule=True"):
        LRScheduler(sgd(), config.build("lr"))
    config.load_state_dict(state, reschedule=True)
    assert LRScheduler(sgd(), config.build("lr")).last_epoch == 50


@pytest.mark.parametrize("made_first", [True, False])
@pytest.mark.parametrize(
    ("text", "path"),
    [
        (STABLE.replace("max_rate = 1", "max_rate = 2"), "lr"),
        (STABLE.replace("[lr", "[renamed"), "renamed"),
        (STABLE.split("[lr]")[0] + LR, "lr"),
    ],
    ids=["edited", "renamed", "with no plateau"],
)
def test_a_fresh_scheduler_forgets_its_scores_once(load, text, path, made_first):
    def resumed(state):
        config = load(text)
        scheduler = LRScheduler(sgd(), config.build(path)) if made_first else None
        config.load_state_dict(state, fresh=[path])
        return config, scheduler or LRScheduler(sgd(), config.build(path))

    config, scheduler = resumed(stopped(load(STABLE))._config.state_dict())
    advance(scheduler, 7)
    assert (scheduler.last_epoch, scheduler.get_last_lr()) == (7, [load(text).build(path)(7)])
    assert resumed(config.state_dict())[1].last_epoch == 7


@pytest.mark.parametrize("made_first", [True, False])
@pytest.mark.parametrize(
    ("data", "edits"),
    [("run", ["sampler.max_tokens=45", "run.batches_per_step=8"]), ("mixture", ["mixture.seed=1"])],
)
def test_a_fresh_loader_of_a_run_starts_at_the_schedulers_step(load, data, edits, made_first):
    def resumed(state, **options):
        config = load(RUNS[data], *edits)
        loop = Loop(config, data) if made_first else None
        config.load_state_dict(state, **options)
        return loop or Loop(config, data)

    before = Loop(load(RUNS[data]), data)
    before.train(13)
    with pytest.raises(
        regimen.StateError, match=r"fresh=\['run'\] and reschedule=True" if data == "run" else "seed"
    ):
        resumed(before.config.state_dict(), rebatch=True, reschedule=True)

    options = {"fresh": [data], "reschedule": True}
    after = resumed(before.config.state_dict(), **options)
    steps = after.train(5)
    # The script keeps its options.
    steps += resumed(after.config.state_dict(), **options).train()
    assert steps == Loop(load(RUNS[data], *edits), data).train()[13:]


def test_a_fresh_loader_follows_a_scheduler_that_is_restored_later(load):
    before, after = Loop(load(RUNS["run"]), "run"), Loop(load(RUNS["run"], "sampler.seed=1"), "run")
    before.train(5)
    after.loader.load_state_dict(before.loader.state_dict(), fresh=["run"])
    after.scheduler.load_state_dict(before.scheduler.state_dict(), reschedule=True)
    assert after.train() == Loop(load(RUNS["run"], "sampler.seed=1"), "run").train()[5:]


def test_a_fresh_loader_whose_run_is_over_is_refused_and_a_new_stage_is_not(load):
    def resumed(**options):
        loop = Loop(load(RUNS["run"], sizes={"data": SIZES[:40]}), "run", 40)
        loop.config.load_state_dict(before.config.state_dict(), **options)
        return loop

    before = Loop(load(RUNS["run"]), "run")
    before.train(25)
    with pytest.raises(regimen.StateError, match="would train nothing"):
        resumed(fresh=["run"], reschedule=True).train()
    assert (
        resumed(fresh=["run", "lr"]).train()
        == Loop(load(RUNS["run"], sizes={"data": SIZES[:40]}), "run", 40).train()
    )


def test_a_schedule_that_starts_anew_alone_is_judged_by_the_steps_that_are_left(load):
    def resumed(*edits, fresh):
        loop = Loop(load(RUNS["run"], "lr.max_rate=2e-3", *edits), "run")
        loop.config.load_state_dict(before.config.state_dict(), fresh=fresh)
        return loop.train()

    before = Loop(load(RUNS["run"]), "run")
    before.train(25)
    left = before.config.build("run").steps - 25
    with pytest.raises(regimen.StateError, match=f"(?s)gets only {left} steps.*take both names out of fresh"):
        resumed(fresh=["run", "lr"])
    with pytest.warns(regimen.ConfigWarning, match=f"gets only {left} steps"):
        resumed(fresh=["lr"])
    assert len(resumed(f"lr.total_steps={left}", fresh=["run", "lr"])) == left


def test_a_renamed_block_does_not_start_again_unless_asked(load):
    text = 'lr = { "@schedules" = "constant.v1", rate = 0.1 }\n' + BY_EIGHT
    before = Loop(load(text), "sampler", 32)
    for _ in before.loader:
        before.step()

    def renamed(**options):
        config = load("[new]\n" + text)
        config.load_state_dict(before.config.state_dict(), **options)
        return config

    with pytest.raises(regimen.StateError, match="'sampler' is unclaimed.*name='sampler'"):
        next(iter(DataLoader(range(32), renamed().build("new.sampler"))))
    with pytest.raises(regimen.StateError, match=r"fresh=\['new.lr'\]"):
        advance(LRScheduler(sgd(), renamed().build("new.lr")))
    assert DataLoader(range(32), renamed().build("new.sampler"), name="sampler").epoch == 1
    assert len(list(DataLoader(range(32), renamed(fresh=["new.sampler"]).build("new.sampler")))) == 4
    with pytest.raises(TypeError, match="list of names"):
        renamed(fresh="new.sampler")


def test_a_new_loader_may_be_made_before_the_saved_one(load):
    before = Loop(load(RUNS["sampler"]), "sampler")
    before.train(3)
    config = load(RUNS["sampler"])
    config.load_state_dict(before.config.state_dict())
    new = DataLoader(range(16), config.build("sampler"), name="new")
    assert Loop(config, "sampler").train(2) == before.train(2)
    assert len(list(new)) == 2


@pytest.mark.parametrize("damage", [{"rates": "fast"}, {"rates": [None]}, {"counts": 3}, {"added": [1]}])
def test_a_damaged_state_is_refused(load, damage):
    state = stopped(load(STABLE)).state_dict()
    state["state"] = json.dumps(json.loads(state["state"]) | damage)
    with pytest.raises(regimen.StateError, match="damaged"):
        LRScheduler(sgd(), load(STABLE).build("lr")).load_state_dict(state)


LINE = 'lr = { "@schedules" = "linear.v1", start = 0, stop = 8, steps = 8 }'


def rates(optimizer):
    return [float(group["lr"]) for group in optimizer.param_groups]


def add_group(optimizer, **settings):
    optimizer.add_param_group({"params": [torch.zeros(1, requires_grad=True)], **settings})


@pytest.mark.parametrize(
    ("optimizers", "expected"),
    [
        ([sgd(2e-5, 1e-3, lr=1e-3)], None),
        ([sgd(0.5, 2, 0, lr=1)], [[0.5, 2, 0]]),
        ([sgd(lr=1e-4), sgd(lr=1e-4)], [[1], [1]]),
        ([sgd(lr=1e-4), sgd(lr=4e-4)], None),
        ([sgd(lr=1), sgd(lr=0.1)], None),
        ([sgd(lr=1), sgd(0.25, lr=1)], [[1], [0.25]]),
        ([sgd(0.25, lr=1), sgd(lr=1)], None),
    ],
)
def test_groups_and_optimizers_at_different_rates_need_scales(load, optimizers, expected):
    schedule = load('lr = { "@schedules" = "constant.v1", rate = 1 }').build("lr")
    if expected is None:
        with pytest.raises(ValueError, match="pass scales"):
            [LRScheduler(optimizer, schedule) for optimizer in optimizers]
    else:
        assert [
            each.get_last_lr() for each in [LRScheduler(each, schedule) for each in optimizers]
        ] == expected


def test_an_optimizer_that_replaces_another_may_have_another_rate(load):
    schedule = load('lr = { "@schedules" = "constant.v1", rate = 1 }').build("lr")
    first = LRScheduler(sgd(), schedule)
    assert LRScheduler(
        torch.optim.Adam(first.optimizer.param_groups[0]["params"]), schedule
    ).get_last_lr() == [1]


@pytest.mark.parametrize("default", [0.1, torch.tensor(0.1)])
def test_an_added_group_follows_the_schedule_or_keeps_its_ratio(load, default):
    scheduler = LRScheduler(sgd(lr=default), load(LINE).build("lr"))
    optimizer = scheduler.optimizer
    advance(scheduler, 2)
    add_group(optimizer)
    add_group(optimizer, lr=0.5)
    assert rates(optimizer) == [2, 2, 0.5]
    advance(scheduler, 2)
    assert rates(optimizer) == [4, 4, 1]
    optimizer.param_groups[2]["lr"] = 2.0
    advance(scheduler)
    assert rates(optimizer) == [5, 5, 2.5]


def test_a_group_that_is_added_while_the_schedule_is_at_0_has_no_ratio(load):
    scheduler = LRScheduler(sgd(), load(LINE).build("lr"))
    add_group(scheduler.optimizer, lr=0.5)
    with pytest.raises(ValueError, match="no ratio"):
        advance(scheduler)


@pytest.mark.parametrize("order", ["sgco", "sgoc", "scgo", "gosc", "gocs", "csgo", "sgc", "scg"])
def test_the_rates_hold_in_any_order_of_loading(load, order):
    """The letters make the scheduler, add the group, and load the config's state and the optimizer's."""
    before = LRScheduler(sgd(), load(LINE).build("lr"))
    advance(before, 2)
    add_group(before.optimizer, lr=0.5)
    advance(before, 2)

    config, optimizer, made = load(LINE, "lr.stop=16"), sgd(), []
    actions = {
        "s": lambda: made.append(LRScheduler(optimizer, config.build("lr"))),
        "g": lambda: add_group(optimizer, lr=0.5),
        "c": lambda: config.load_state_dict(before._config.state_dict(), reschedule=True),
        "o": lambda: optimizer.load_state_dict(before.optimizer.state_dict()),
    }
    for letter in order:
        actions[letter]()
    assert rates(optimizer) == [8, 2]
    advance(made[0])
    assert rates(optimizer) == [10, 2.5]
