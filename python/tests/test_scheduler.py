"""regimen.torch.LRScheduler, with real optimizers."""

import copy
import json
import warnings

import pytest

import regimen

torch = pytest.importorskip("torch")
from regimen.torch import LRScheduler

pytestmark = pytest.mark.filterwarnings("ignore::regimen.ConfigWarning")

CONFIG = """
line = { "@schedules" = "linear.v1", start = 1, stop = 0, steps = 8 }
cut = { "@schedules" = "plateau.v2", schedule = 1, factor = 0.5, patience = 0 }
huge = { "@schedules" = "product.v1", schedules = [1e308, { "@schedules" = "multi_step.v1", base_rate = 1, gamma = 10, milestones = [3] }] }

[late]
"@schedules" = "sequence.v1"
schedules = [1, { "@schedules" = "plateau.v2", schedule = 1, factor = 0.5, patience = 0 }]
boundaries = [4]
"""


@pytest.fixture
def load(tmp_path):
    def load(more=""):
        (tmp_path / "run.toml").write_text(CONFIG + more)
        return regimen.load(tmp_path / "run.toml")

    return load


def sgd(*first_rates, lr=0.1):
    """Return an optimizer with a group for each rate, where None stands for the default."""
    groups = [{"params": [torch.zeros(1, requires_grad=True)]} for _ in first_rates or [None]]
    for group, rate in zip(groups, first_rates):
        if rate is not None:
            group["lr"] = rate
    return torch.optim.SGD(groups, lr=lr)


def rates(scheduler):
    in_optimizer = [float(group["lr"]) for group in scheduler.optimizer.param_groups]
    assert [float(rate) for rate in scheduler.get_last_lr()] == in_optimizer
    return in_optimizer


def train(scheduler, *scores):
    """Take a step for each score, which may be None, and return the first group's rate after each."""
    seen = []
    for score in scores:
        scheduler.optimizer.step()
        scheduler.step(score=score)
        seen.append(rates(scheduler)[0])
    return seen


def test_sets_the_rate_of_step_0_and_then_of_each_step(load):
    scheduler = LRScheduler(sgd(), load().build("line"))
    assert isinstance(scheduler, torch.optim.lr_scheduler.LRScheduler)
    assert rates(scheduler) == [1.0]
    assert train(scheduler, None, None, None) == [0.875, 0.75, 0.625]
    assert scheduler.last_epoch == 3
    assert not scheduler._follows_scores


def test_scores_cut_as_in_torch(load):
    scores = [3.0, 2.0, 2.5, 1.0, 1.0, 4.0]
    original = torch.optim.lr_scheduler.ReduceLROnPlateau(sgd(lr=1.0), factor=0.5, patience=0)
    expected = []
    for score in scores:
        original.step(score)
        expected.append(original.get_last_lr()[0])
    assert train(LRScheduler(sgd(), load().build("cut")), *scores) == expected

    scheduler = LRScheduler(sgd(), load().build("cut"))
    assert scheduler._follows_scores
    for step, (score, rate) in enumerate(zip(scores, expected), start=1):
        train(scheduler, None)
        scheduler.observe(torch.tensor([score], requires_grad=True))
        assert (scheduler.last_epoch, rates(scheduler)) == (step, [rate])


@pytest.mark.parametrize(
    ("first_rates", "scales", "expected"),
    [
        ((None, None), None, [1, 1]),
        ((0.3, 0.3), None, [1, 1]),
        ((0.0, 0.0), None, [1, 1]),
        ((0.0, None, 0.1), None, [0, 1, 1]),
        ((0.3, 0.2), [2, 0], [2, 0]),
    ],
)
def test_groups_keep_their_ratios(load, first_rates, scales, expected):
    optimizer = sgd(*first_rates)
    for _ in range(2):  # The second scheduler finds the rates that the first has left.
        scheduler = LRScheduler(optimizer, load().build("line"), scales=scales)
        assert rates(scheduler) == expected
        train(scheduler, None, None)
        assert rates(scheduler) == [0.75 * scale for scale in expected]


def test_a_list_gives_each_group_its_own_schedule(load):
    config = load()
    schedules = [config.build("line"), config.build("cut"), config.build("cut"), 0]
    scheduler = LRScheduler(sgd(0.3, 0.2, 0.5, 0.7), schedules)
    train(scheduler, 1.0, 2.0)
    assert rates(scheduler) == [0.75, 0.5, 0.5, 0]


def test_tensor_rates_are_filled_in_place_and_not_shared(load):
    shared = torch.tensor(0.1)
    optimizer = sgd(None, None, lr=shared)
    scheduler = LRScheduler(optimizer, load().build("line"), scales=[1, 0.5])
    second = optimizer.param_groups[1]["lr"]
    train(scheduler, None, None)
    assert (shared.item(), second.item()) == (0.75, 0.375)
    assert optimizer.defaults["lr"].item() == pytest.approx(0.1)
    assert scheduler.get_last_lr()[0] is not shared
    assert rates(LRScheduler(sgd(0.1, 0.0, lr=torch.tensor(0.1)), load().build("line"))) == [1, 0]


def test_refuses_what_it_cannot_follow(load):
    config = load()
    line = config.build("line")
    for optimizer, schedule, scales, message in [
        (sgd(0.3, 0.2), line, None, "pass scales"),
        (sgd(0.0, None, 0.05), line, None, "pass scales"),
        (sgd(None, 0.2, lr=0.0), line, None, "pass scales"),
        (sgd(), line, [1, 2], "scales has 2 numbers"),
        (sgd(), line, [-1], "at least 0"),
        (sgd(), [line, line], None, "there are 2 schedules"),
        (sgd(None, None), [line, load().build("line")], None, "from one config"),
    ]:
        with pytest.raises(ValueError, match=message):
            LRScheduler(optimizer, schedule, scales=scales)
    with pytest.raises(TypeError, match="must be a built one"):
        LRScheduler(sgd(), lambda step: 0.1)

    scheduler = LRScheduler(sgd(None, None), [line, 0.5])
    scheduler.optimizer.add_param_group({"params": [torch.zeros(1)]})
    with pytest.raises(ValueError, match="add all groups first"):
        scheduler.step()


def test_a_step_that_fails_changes_nothing(load):
    scheduler = LRScheduler(sgd(), load().build("huge"))
    train(scheduler, None, None)
    before = scheduler.state_dict()
    with pytest.raises(ValueError, match="huge: the value at step 3 overflows"):
        scheduler.step()
    with pytest.raises(ValueError, match="NaN"):
        scheduler.step(score=torch.tensor(float("nan")))
    with pytest.raises(TypeError, match="single number"):
        scheduler.observe(torch.ones(2))
    assert (scheduler.state_dict(), rates(scheduler)) == (before, [1e308])


# The plateau comes into use at step 4, and must then see the score of step 2.
SCORES = [None, 1.0, None, None, None, 2.0, None, 3.0, None]
RATES = [1, 1, 1, 1, 1, 0.5, 0.5, 0.25, 0.25]


@pytest.mark.parametrize("way", ["own", "config", "waiting", "copy", "back"])
@pytest.mark.parametrize("stop", [0, 3, 7])
def test_resumes_with_the_rates_of_an_unbroken_run(load, way, stop):
    config = load()
    scheduler = LRScheduler(sgd(), config.build("late"))
    assert train(scheduler, *SCORES[:stop]) == RATES[:stop]
    own, whole, rates_then = scheduler.state_dict(), config.state_dict(), rates(scheduler)
    assert set(own) == {"format", "state"}

    if way == "copy":
        resumed = copy.deepcopy(scheduler)
        assert resumed._config.state_dict() == whole
    elif way == "back":
        train(scheduler, *SCORES[stop:])
        resumed = scheduler
        resumed.load_state_dict(own)
    else:
        config = load()
        if way == "waiting":
            config.load_state_dict(whole)
        resumed = LRScheduler(sgd(), config.build("late"))
        if way == "own":
            resumed.load_state_dict(own)
        if way == "config":
            config.load_state_dict(whole)
    assert rates(resumed) == rates_then
    assert train(resumed, *SCORES[stop:]) == RATES[stop:]


def test_refuses_foreign_state_whole(load):
    config = load()
    line, cut, late, huge = (
        LRScheduler(sgd(), config.build(path)) for path in ["line", "cut", "late", "huge"]
    )
    train(line, *[None] * 5)
    train(cut, 1.0, 2.0)
    train(late, 1.0)
    before = config.state_dict()
    for scheduler, state in [
        (line, torch.optim.lr_scheduler.StepLR(sgd(), 1).state_dict()),
        (line, before),
        (line, cut.state_dict()),
        (cut, line.state_dict()),
        (cut, late.state_dict()),
        (huge, line.state_dict()),
        (line, {"format": 1, "state": '{"kind": "scheduler", "step": -1}'}),
    ]:
        with pytest.raises(regimen.StateError):
            scheduler.load_state_dict(state)
        assert config.state_dict() == before


@pytest.mark.parametrize(("run", "step"), [("", 10_000), ('[run]\n"@runs" = "run.v1"\nsteps = 100', 51)])
def test_a_plateau_without_scores_warns_once(load, run, step):
    config = load(run)
    schedulers = [LRScheduler(sgd(), config.build(path), check=False) for path in ["line", "cut", "late"]]
    schedulers[2].observe(1.0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for scheduler in schedulers:
            scheduler.optimizer.step()
            for _ in range(2 * step):
                scheduler.step()
    assert [str(each.message).split(";")[0] for each in caught] == [
        f"the schedule cut follows scores, but has had none in {step} steps"
    ]


def test_warns_as_torch_does_of_a_step_before_the_optimizers(load):
    with pytest.warns(UserWarning, match=r"before `optimizer.step\(\)`"):
        LRScheduler(sgd(), load().build("line")).step()


def edited(state, **members):
    return {**state, "state": json.dumps(json.loads(state["state"]) | members)}


def test_a_step_before_the_restored_score_changes_nothing(load):
    saved, config = load(), load()
    ahead, _ = (LRScheduler(sgd(), saved.build("cut"), name=name) for name in "ab")
    train(ahead, 1.0, 2.0, 3.0)
    first, second = (LRScheduler(sgd(), config.build("cut"), name=name) for name in "ab")
    before = config.state_dict()
    for target, state in [(config, saved.state_dict()), (first, edited(ahead.state_dict(), step=1))]:
        with pytest.raises(regimen.StateError, match="has no rates"):
            target.load_state_dict(state)
        assert (config.state_dict(), rates(first), rates(second)) == (before, [1], [1])


@pytest.mark.parametrize("made_first", [False, True])
def test_two_optimizers_on_one_schedule_both_resume(load, made_first):
    saved, config = load(), load()
    for scheduler in [LRScheduler(sgd(), saved.build("line")) for _ in range(2)]:
        train(scheduler, None, None)
    if not made_first:
        config.load_state_dict(saved.state_dict())
    pair = [LRScheduler(sgd(), config.build("line")) for _ in range(2)]
    if made_first:
        config.load_state_dict(saved.state_dict())
    assert [rates(each) for each in pair] == [[0.75], [0.75]]
    train(pair[0], None)
    with pytest.raises(regimen.StateError, match="name="):
        config.state_dict()


@pytest.mark.parametrize("path", ["cut", "late"])
def test_a_scheduler_can_be_made_after_a_score(load, path):
    config = load()
    old = LRScheduler(sgd(), config.build(path))
    train(old, None, None, None, None, 1.0, 2.0, None)
    new = LRScheduler(sgd(), config.build(path))
    assert (new.last_epoch, rates(new)) == (6, [0.5])
    new.load_state_dict(edited(old.state_dict(), of_a_later_release=1))
    assert new.state_dict() == old.state_dict()


def test_a_scheduler_that_fails_is_no_part_of_the_state(load):
    config = load('[bad]\n"@schedules" = "product.v1"\nschedules = [1e308, 10]')
    before = config.state_dict()
    with pytest.raises(ValueError, match="overflows"):
        LRScheduler(sgd(), config.build("bad"))
    assert config.state_dict() == before


def test_a_scheduler_can_be_made_after_a_score_of_a_plateau_that_it_shares(load):
    config = load('[half]\n"@schedules" = "product.v1"\nschedules = [0.5, "${cut}"]')
    train(LRScheduler(sgd(), config.build("cut")), 1.0, 2.0)
    assert rates(LRScheduler(sgd(), config.build("half"))) == [0.25]
