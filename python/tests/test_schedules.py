"""Built schedules, runs and calculators, compared with what `regimen eval` prints."""

import csv
import os
import pickle
import random
import subprocess
import tracemalloc

import pytest

import regimen

pytestmark = pytest.mark.filterwarnings("ignore::regimen.ConfigWarning")

SCHEDULES = """
[cosine]
"@schedules" = "warmup_cosine.v1"
max_rate = 1e-3
warmup_steps = 10
total_steps = 5000

[early]
"@schedules" = "sequence.v1"
boundaries = [17, 23, 50]
schedules = [
    1,
    { "@schedules" = "plateau.v2", schedule = "${cosine}", factor = 0.5, patience = 0 },
    { "@schedules" = "plateau.v1", schedule = 2, scale = 0.7, max_patience = 1 },
    "${early.schedules.1}",
]

[late]
"@schedules" = "sequence.v1"
boundaries = [31, 37, 60]
schedules = [3, "${early.schedules.1}", 4, "${early.schedules.2}"]
"""

RUN = """
[run]
"@runs" = "run.v1"
tokens = 50_000
batch_size = 8
micro_batch_size = 2
seq_length = 10
epoch_samples = 100
changes = [{ steps = 20, batch_size = 12 }, { steps = 30, batch_size = 16, seq_length = 20 }]

[bare]
"@runs" = "run.v1"
steps = 10

[ramp]
"@microbatches" = "stepwise.v1"
micro_batch_size = 2
data_parallel_size = 2
schedule = "0:4 40:8 200:6 260:16"
"""


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "run.toml").write_text(text)
        return tmp_path / "run.toml"

    return write


def evaluate(file, *arguments):
    command = [os.environ.get("REGIMEN", "regimen"), "eval", file, "--format", "csv", *arguments]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return list(csv.DictReader(printed.splitlines()))


def count_calls(monkeypatch, config):
    calls = []
    call = config._session.call
    monkeypatch.setattr(
        config._session, "call", lambda method, **params: calls.append(method) or call(method, **params)
    )
    return calls


def test_values_are_those_of_eval_in_any_order(write):
    file = write(SCHEDULES)
    expected = [float(row["cosine"]) for row in evaluate(file, "cosine", "--steps", "6000")]
    schedule = regimen.load(file).build("cosine")
    assert isinstance(schedule, regimen.Schedule)
    values = [schedule(step) for step in range(6000)]
    assert values == expected
    assert {type(value) for value in values} == {float}
    schedule.observe(5000, 1.0)
    for step in random.Random(0).sample(range(6000), 50):
        assert schedule(step) == expected[step]
    assert schedule(2**63 - 1) == 0


@pytest.mark.parametrize("asked_share", [1, 0.1])
@pytest.mark.parametrize("seed", range(12))
def test_shared_plateaus_in_sequences_see_the_scores_that_they_see_in_eval(write, seed, asked_share):
    chance = random.Random(seed)
    scores = {step: chance.random() + step / 50 for step in sorted(chance.sample(range(80), 4 + seed))}
    file = write(SCHEDULES)
    score_file = file.with_name("scores.csv")
    score_file.write_text("step,score\n" + "".join(f"{step},{score}\n" for step, score in scores.items()))
    rows = evaluate(file, "--steps", "90", "--scores", score_file)

    config = regimen.load(file)
    for step, row in enumerate(rows):
        names = chance.sample(["early", "late"], 2)
        for name in names:
            if step in scores:
                config.build(name).observe(step, scores[step])
            if chance.random() < asked_share:
                config.build(name)(step + chance.randrange(60))  # A look ahead must leave no trace.
        for name in names:
            if chance.random() < asked_share:
                assert config.build(name)(step) == float(row[name]), (name, step)
        if step == 20 + seed:
            state = config.state_dict()
            config = regimen.load(file)
            config.load_state_dict(state)
        if step == 45 + seed:
            config = pickle.loads(pickle.dumps(config.build("late"))).config


def test_a_score_reaches_all_that_share_the_plateau_and_asking_changes_no_state(write):
    config = regimen.load(write(SCHEDULES))
    late, plateau = config.build("late"), config.build("early.schedules.2")
    assert late(70) == 2
    plateau.observe(1, 5.0)
    plateau.observe(2, 4.0)
    assert late(70) == 1.4
    late.observe(3, float("-inf"))
    before = config.state_dict()
    assert late(70) == 2 * 0.7**2
    assert config.state_dict() == before


def test_bad_steps_and_scores_change_nothing(write):
    config = regimen.load(write(SCHEDULES))
    early, late = config.build("early"), config.build("late")
    early.observe(20, 1.0)
    before = config.state_dict()
    early.observe(20, 1.0)
    for call, error, message in [
        (lambda: early(-1), ValueError, "the step must be from 0"),
        (lambda: early(2**63), ValueError, "the step must be from 0"),
        (lambda: early(21.0), TypeError, "the step must be an integer"),
        (lambda: early(19), ValueError, "cannot go back to step 19"),
        (lambda: early.observe(20, 2.0), ValueError, "already has the score 1 from step 20"),
        (lambda: early.observe(19, 2.0), ValueError, "already has the score 1 from step 20"),
        (lambda: late.observe(19, 2.0), ValueError, "shares state with early"),
        (lambda: early.observe(21, float("nan")), ValueError, "NaN"),
        (lambda: early.observe(21, "2"), TypeError, "must be a number"),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert config.state_dict() == before


def test_an_error_comes_only_at_its_step(write):
    text = """[lr]
    "@schedules" = "plateau.v2"
    schedule."@schedules" = "product.v1"
    schedule.schedules = [1e308, { "@schedules" = "multi_step.v1", base_rate = 1, gamma = 10, milestones = [5] }]
    """
    config = regimen.load(write(text))
    schedule = config.build("lr")
    assert [schedule(step) for step in range(5)] == [1e308] * 5
    before = config.state_dict()
    for call in [lambda: schedule(5), lambda: schedule.observe(5, 1.0)]:
        with pytest.raises(ValueError, match="lr: the value at step 5 overflows"):
            call()
    assert config.state_dict() == before


def test_a_long_run_takes_few_round_trips_and_little_memory(write, monkeypatch):
    config = regimen.load(write(SCHEDULES))
    schedule = config.build("cosine")
    calls = count_calls(monkeypatch, config)
    tracemalloc.start()
    try:
        for step in range(200_000):
            schedule(step)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(calls) < 60
    assert peak < 1_000_000


def test_a_run_counts_as_eval_does(write, monkeypatch):
    file = write(RUN)
    config = regimen.load(file)
    run = config.build("run")
    rows = evaluate(file, "run")
    assert isinstance(run, regimen.Run)
    assert (run.steps, run.samples, run.tokens, run.epochs) == (len(rows), 2648, 50_160, 26.48)
    calls = count_calls(monkeypatch, config)
    for step, row in enumerate(rows):
        assert run.samples_at(step) == int(row["samples"])
        assert run.tokens_at(step) == int(row["tokens"])
        assert run.epochs_at(step) == int(row["samples"]) / 100
        assert run.batch_at(step) == regimen.Batch(
            size=int(row["batch_size"]), seq_length=int(row["seq_length"])
        )
    assert len(calls) <= 12
    assert [run.step_at(samples=9), run.step_at(tokens=1.6e3), run.step_at(epochs=1.5)] == [2, 20, 19]


def test_a_run_splits_its_batches_and_fails_only_at_a_step_that_it_cannot_split(write):
    run = regimen.load(write(RUN)).build("run")
    assert [run.microbatches_at(step, 4).count for step in range(20)] == [1] * 20
    assert run.microbatches_at(20, 2) == regimen.Microbatches(count=3, size=2, world_size=2, batch_size=12)
    with pytest.raises(ValueError, match="at step 20"):
        run.microbatches_at(20, 4)
    assert run.microbatches_at(30, 4).count == 2


def test_a_run_says_what_it_does_not_know(write):
    run = regimen.load(write(RUN)).build("bare")
    assert run.batch_at(0) == regimen.Batch(size=None, seq_length=None)
    with pytest.raises(ValueError, match="batch_size"):
        _ = run.samples
    with pytest.raises(ValueError, match="epoch_"):
        run.step_at(epochs=1)
    with pytest.raises(TypeError, match="exactly one"):
        run.step_at(samples=1, tokens=1)


def test_a_calculator_gives_batches_by_step_and_by_samples(write):
    ramp = regimen.load(write(RUN)).build("ramp")
    assert isinstance(ramp, regimen.MicrobatchCalculator)
    assert [ramp.at(step).batch_size for step in range(30)] == [4] * 10 + [8] * 20
    with pytest.raises(ValueError, match="at step 30"):
        ramp.at(30)
    assert ramp.at(0) == regimen.Microbatches(count=1, size=2, world_size=2, batch_size=4)
    assert [ramp.after(samples).count for samples in [0, 39, 40, 199, 260, 10**15, 1]] == [
        1,
        1,
        2,
        2,
        4,
        4,
        1,
    ]
    with pytest.raises(ValueError, match="6"):
        ramp.after(200)
