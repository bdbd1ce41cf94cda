"""A plain loop is checked against its run. A false refusal stops a job, so sound loops are tried as hard as faulty ones."""

import collections
import itertools
import queue
import threading
import warnings

import pytest

pytest.importorskip("torch")

from job_support import BY_EIGHT, LR, RUNS, Loop, advance, sgd

import regimen
from regimen.torch import DataLoader, LRScheduler

pytestmark = pytest.mark.filterwarnings("error::regimen.ConfigWarning")

VALIDATION = 'validation = { "@samplers" = "random.v1", batch_size = 5 }\n'


def ahead(batches, depth):
    """Yields the batches, each after so many more have been fetched."""
    fetched = collections.deque()
    for batch in batches:
        fetched.append(batch)
        if len(fetched) > depth:
            yield fetched.popleft()
    yield from fetched


def in_bursts(batches, size):
    batches = iter(batches)
    while burst := list(itertools.islice(batches, size)):
        yield from burst


def in_thread(batches):
    fetched = queue.Queue()
    thread = threading.Thread(target=lambda: [*map(fetched.put, batches), fetched.put(None)])
    thread.start()
    yield from iter(fetched.get, None)
    thread.join()


def by_hand(loop, accumulate=4, *, fetch=iter, skipped=(), across=False, after_step=None):
    """Accumulates as people write it. With `across`, a step goes on into the next epoch, and otherwise it is short."""
    waiting = 0
    numbers = itertools.count()

    def step():
        if next(numbers) not in skipped:
            loop.step()
        if after_step:
            after_step()

    for _ in loop.loader.epochs():
        for _ in fetch(loop.loader):
            waiting = (waiting + 1) % accumulate
            if not waiting:
                step()
        if waiting and not across:
            waiting = 0
            step()


def fetching_across_epochs(loop):
    batches = ahead((batch for _ in loop.loader.epochs() for batch in loop.loader), 6)
    for number, _ in enumerate(batches, 1):
        if number % 4 == 0:
            loop.step()


def validating(loop, *, every, limit=None, **options):
    validation = DataLoader(range(23), loop.config.build("validation"), **options)

    def validate():
        if loop.scheduler.last_epoch % every == 0:
            list(itertools.islice(validation, limit))

    validate()
    by_hand(loop, after_step=validate)


def with_second_optimizer(loop, every):
    second = LRScheduler(sgd(), loop.config.build("lr"), name="second")
    by_hand(loop, after_step=lambda: advance(second, loop.scheduler.last_epoch % every == 0))


def stepping_first(loop):
    for _ in loop.loader.epochs():
        batches = iter(loop.loader)
        for _ in range(len(loop.loader) // 4):
            loop.step()
            list(itertools.islice(batches, 4))


def after_looks(loop):
    for _ in range(3):
        next(iter(loop.loader))
    by_hand(loop)


SOUND = {
    "steps": Loop.train,
    "by hand": by_hand,
    "one ahead": lambda loop: by_hand(loop, fetch=lambda batches: ahead(batches, 1)),
    "two steps ahead": lambda loop: by_hand(loop, fetch=lambda batches: ahead(batches, 9)),
    "ahead across epochs": fetching_across_epochs,
    "bursts": lambda loop: by_hand(loop, fetch=lambda batches: in_bursts(batches, 12)),
    "a thread": lambda loop: by_hand(loop, fetch=in_thread),
    "first overflows": lambda loop: by_hand(loop, skipped={0, 1, 2}),
    "later overflows": lambda loop: by_hand(loop, skipped={1, 3, 4, 7, 9, 11}),
    "overflows and ahead": lambda loop: by_hand(
        loop, skipped={0, 4}, fetch=lambda batches: ahead(batches, 2)
    ),
    "validation at each step": lambda loop: validating(loop, every=1),
    "validation of a few batches": lambda loop: validating(loop, every=1, limit=2),
    "validation now and then": lambda loop: validating(loop, every=3),
    "validation without repeats": lambda loop: validating(loop, every=1, repeats=False),
    "two optimizers": lambda loop: with_second_optimizer(loop, every=1),
    "a second optimizer that steps less": lambda loop: with_second_optimizer(loop, every=5),
    "the scheduler first": stepping_first,
    "looks": after_looks,
    "an early stop": lambda loop: loop.train(13),
}


@pytest.mark.parametrize("data", RUNS)
@pytest.mark.parametrize("name", SOUND)
def test_a_sound_loop_passes(load, data, name):
    loop = Loop(load(RUNS[data] + VALIDATION), data)
    SOUND[name](loop)
    steps = loop.config.build("run").steps
    stop = 13 if name == "an early stop" else steps
    assert stop - (6 if "overflows" in name else 0) <= loop.scheduler.last_epoch <= stop


@pytest.mark.parametrize("data", RUNS)
def test_a_loop_with_workers_passes(load, data):
    loop = Loop(load(RUNS[data], *["run.epochs=2"] * (data != "mixture")), data, num_workers=2)
    assert len(loop.train()) == loop.config.build("run").steps


def stepping_each_batch(loop):
    for batches in loop.loader.steps():
        advance(loop.scheduler, len(batches))


FAULTY = {
    "no accumulation": lambda loop: by_hand(loop, 1),
    "too little": lambda loop: by_hand(loop, 3),
    "too much": lambda loop: by_hand(loop, 5),
    "twice as much": lambda loop: by_hand(loop, 8),
    "too little, ahead": lambda loop: by_hand(loop, 2, fetch=lambda batches: ahead(batches, 3)),
    "too little, with overflows": lambda loop: by_hand(loop, 2, skipped={2, 5}),
    "too much, with overflows": lambda loop: by_hand(loop, 6, skipped={2, 5}),
    "a step for each batch": stepping_each_batch,
    "two steps for one": lambda loop: by_hand(loop, after_step=loop.step),
}


@pytest.mark.parametrize("data", RUNS)
@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_loop_is_refused_within_ten_steps(load, data, name):
    loop = Loop(load(RUNS[data]), data)
    with pytest.raises(regimen.JobError, match=r"loader\.steps\(\)"):
        FAULTY[name](loop)
    assert loop.scheduler.last_epoch < 10

    with warnings.catch_warnings():
        warnings.simplefilter("error", regimen.ConfigWarning)
        FAULTY[name](Loop(load(RUNS[data]), data, check=False))


@pytest.mark.parametrize("data", RUNS)
def test_a_loop_that_steps_once_an_epoch_is_refused_at_its_first_step(load, data):
    loop = Loop(load(RUNS[data] + VALIDATION), data)
    list(loop.loader)
    list(DataLoader(range(23), loop.config.build("validation")))
    with pytest.raises(regimen.JobError, match="after a whole epoch"):
        loop.step()


def test_validation_does_not_hide_a_faulty_loop(load):
    loop = Loop(load(RUNS["sampler"] + VALIDATION), "sampler")
    validation = DataLoader(range(256), loop.config.build("validation"))
    with pytest.raises(regimen.JobError, match="the run has 32 samples in a step, but the job has 16"):
        by_hand(loop, 2, after_step=lambda: list(validation))


def test_steps_that_are_a_little_too_small_are_refused_although_the_loop_fetches_far_ahead(load):
    loop = Loop(load(RUNS["sampler"], "run.epoch_samples=2560"), "sampler", samples=2560)
    with pytest.raises(regimen.JobError, match="the job has 24"):
        by_hand(loop, 3, fetch=lambda batches: ahead(batches, 20))
    assert loop.scheduler.last_epoch < 10


def test_a_validation_of_one_steps_size_does_not_pass_for_the_training(load):
    loop = Loop(load(RUNS["sampler"] + VALIDATION, "validation.batch_size=16"), "sampler")
    validation = DataLoader(range(16), loop.config.build("validation"))
    with pytest.raises(regimen.JobError, match="the job has 16"):
        by_hand(loop, 2, after_step=lambda: list(validation))


def test_a_loader_that_only_validates_is_not_checked(load):
    loop = Loop(load(RUNS["sampler"]), "sampler", samples=100)
    for step in range(32):
        if step % 4 == 0:
            list(loop.loader)
        loop.step()


def test_two_loaders_may_make_up_a_step_together(load):
    config = load(RUNS["sampler"] + VALIDATION, "validation.batch_size=24", "run.epoch_samples=2400")
    loop = Loop(config, "sampler", samples=800)
    for _ in zip(loop.loader, DataLoader(range(2400), config.build("validation"))):
        loop.step()
    assert loop.scheduler.last_epoch == 100


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (256, {"rank": 0, "world_size": 3}, "32 samples in a step, but the job has 24 .* multiple of 24"),
        (250, {}, "256 samples in an epoch, but the job's dataset has 250; set run.epoch_samples to 250"),
    ],
)
def test_other_ranks_and_other_data_are_refused(load, samples, options, message):
    with pytest.raises(regimen.JobError, match=message):
        Loop(load(RUNS["sampler"]), "sampler", samples, **options).train(10)


@pytest.mark.parametrize("depth", [0, 1, 6])
@pytest.mark.parametrize(
    ("epoch", "across", "is_sound"),
    [("epoch_samples = 264", True, True), ("epoch_samples = 264", False, False)]
    + [("epoch_steps = 9", False, True), ("epoch_steps = 9", True, False)],
)
def test_the_steps_of_the_epochs_are_counted_as_the_loop_takes_them(load, epoch, across, is_sound, depth):
    loop = Loop(load(RUNS["sampler"].replace("epoch_samples = 256", epoch)), "sampler", samples=264)

    def train():
        by_hand(loop, across=across, fetch=lambda batches: ahead(batches, depth))

    if is_sound:
        train()
        assert loop.scheduler.last_epoch == loop.config.build("run").steps
    else:
        with pytest.raises(regimen.JobError, match="has 3[36] steps, but the job takes 3[36]"):
            train()


def test_the_error_for_short_steps_shows_a_run_that_fits(load):
    overrides = ["run.epoch_samples=260", "run.epochs=50", "run.batch_size=64", "sampler.batch_size=64"]
    with pytest.raises(regimen.JobError, match="has 204 steps, but the job takes 250") as caught:
        Loop(load(RUNS["sampler"], *overrides), "sampler", 260).train(10)
    block = str(caught.value).split("\n", 1)[1]
    assert len(Loop(load(LR + BY_EIGHT + block, "sampler.batch_size=64"), "run", 260).train()) == 250


def test_a_budget_under_a_counted_run_is_checked_by_its_epochs(load):
    text = RUNS["run"].split("run =")[0] + 'run = { "@runs" = "run.v1", epochs = 4, epoch_steps = 20 }'
    with pytest.raises(regimen.JobError, match="has 80 steps, but the job takes"):
        by_hand(Loop(load(text), "sampler"), 1)


@pytest.mark.parametrize("data", RUNS)
def test_a_pass_before_the_scheduler_does_not_count(load, data):
    config = load(RUNS[data])
    loader = DataLoader(range(256), config.build(data))
    list(loader)
    scheduler = LRScheduler(sgd(), config.build("lr"))
    for _ in range(4):
        for _ in loader.steps():
            advance(scheduler)
    assert scheduler.last_epoch == config.build("run").steps


def test_steps_follow_a_change_of_the_batch_size_and_a_loop_that_does_not_is_refused(load):
    text = (
        LR
        + BY_EIGHT
        + 'run = { "@runs" = "run.v1", steps = 40, batch_size = 8, changes = [{ steps = 15, batch_size = 24 }] }'
    )
    loop = Loop(load(text), "sampler", 8000)
    counts = [len(batches) for batches in itertools.islice(loop.loader.steps(), 40) if not loop.step()]
    assert counts == [1] * 15 + [3] * 25

    loop = Loop(load(text), "sampler", 8000)
    with pytest.raises(regimen.JobError, match="24 samples in a step, but the job has 8"):
        for _ in loop.loader:
            loop.step()
    assert 15 < loop.scheduler.last_epoch < 25


def test_a_schedule_is_checked_against_the_run_that_it_uses(load):
    text = (
        RUNS["sampler"]
        + 'other = { "@runs" = "run.v1", steps = 20, batch_size = 16 }\nlength = "${other.steps}"'
    )
    assert len(Loop(load(text), "sampler").train()) == 32
    with pytest.raises(regimen.JobError, match="the run 'other' has 16 samples"):
        loop = Loop(load(text, "lr.total_steps=${length}"), "sampler")
        for _ in (step for _ in range(2) for step in loop.loader.steps(4)):
            loop.step()


def test_a_loop_past_the_runs_end_is_warned_once_and_can_save(load):
    text = 'run = { "@runs" = "run.v1", steps = 100 }\n'
    config = load(text + 'lr = { "@schedules" = "slanted_triangular.v1", max_rate = 1e-3, num_steps = 100 }')
    scheduler = LRScheduler(sgd(), config.build("lr"))
    advance(scheduler, 100)
    with pytest.warns(regimen.ConfigWarning, match="101 steps, but its run ended after 100") as caught:
        advance(scheduler, 100)
    assert (len(caught), scheduler.get_last_lr()) == (1, [0])
    assert config.state_dict()


def test_a_negative_rate_within_the_job_is_refused(load):
    config = load('lr = { "@schedules" = "slanted_triangular.v1", max_rate = 1e-3, num_steps = 100 }')
    scheduler = LRScheduler(sgd(), config.build("lr"), check=False)
    with pytest.raises(regimen.JobError, match="negative rate"):
        advance(scheduler, 200)
    assert scheduler.optimizer.param_groups[0]["lr"] >= 0


def test_the_advice_for_a_scheduler_that_steps_for_each_batch_is_a_whole_number(load):
    with pytest.raises(regimen.JobError, match=r"the job takes 1; .* set run.batches_per_step to 1$"):
        stepping_each_batch(Loop(load(RUNS["run"]), "run"))


@pytest.mark.parametrize("data", RUNS)
def test_a_scheduler_that_never_steps_is_refused(load, data):
    loop = Loop(load(RUNS[data]), data)
    forgotten = LRScheduler(sgd(), loop.config.build("lr"), name="second")
    with pytest.raises(regimen.JobError, match="scheduler 'second' never has.*check=False"):
        by_hand(loop, after_step=forgotten.optimizer.step)


def test_a_scheduler_and_a_loader_that_are_far_apart_are_refused(load):
    loop = Loop(load(RUNS["mixture"]), "mixture")
    loop.train(20)
    loop.scheduler = LRScheduler(sgd(), loop.config.build("lr"))
    with pytest.raises(regimen.JobError, match="from step 20 of its run, but the scheduler is at step 0"):
        loop.train(1)


REMADE = """
sampler = { "@samplers" = "random.v1", batch_size = 4 }
run = { "@runs" = "sampled.v1", data = 16, sampler = "${sampler}", epochs = 3 }
lr = { "@schedules" = "constant.v1", rate = 0.1 }
"""


def taken(loader, count=None, scheduler=None):
    batches = []
    for batch in itertools.islice(loader, count):
        batches.append(batch.tolist())
        if scheduler:
            scheduler.optimizer.step()
            scheduler.step()
    return batches


@pytest.mark.parametrize("count", [None, 3])
@pytest.mark.parametrize("has_scheduler", [False, True])
@pytest.mark.parametrize("data", ["sampler", "run"])
def test_a_loader_that_is_made_again_goes_on(load, data, has_scheduler, count):
    kept = DataLoader(range(16), load(REMADE).build(data))
    expected = [taken(kept, count) for _ in range(3)]
    assert expected[0] != expected[1]
    config = load(REMADE)
    scheduler = has_scheduler and LRScheduler(sgd(), config.build("lr"))
    assert [taken(DataLoader(range(16), config.build(data)), count, scheduler) for _ in range(3)] == expected


@pytest.mark.parametrize("data", ["sampler", "run"])
def test_a_loader_of_another_job_starts_from_the_beginning(load, data):
    config = load(REMADE)
    first = taken(DataLoader(range(16), config.build(data)))
    assert taken(DataLoader(range(16), config.build(data), name="other")) == first
    for _ in range(2):
        loader = DataLoader(range(16), config.build(data))
        assert taken(loader, scheduler=LRScheduler(sgd(), config.build("lr"))) == first
