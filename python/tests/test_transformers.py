"""regimen.transformers under the real Trainer, and regimen.torch under plain accelerate."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
transformers = pytest.importorskip("transformers")
pytest.importorskip("accelerate")

import torch
import transformers_jobs as jobs

import regimen.torch
import regimen.transformers

EVERY_SAMPLE = list(range(jobs.SAMPLES))


def command(*arguments):
    line = [os.environ.get("REGIMEN", Path(sys.executable).with_name("regimen")), *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def evaluated_rates(config, steps, scored_steps=()):
    """Returns the rates of `regimen eval`, given a score that gets worse at each of those steps."""
    flags = []
    if scored_steps:
        scores = config.with_name("scores.csv")
        scores.write_text("step,score\n" + "".join(f"{step},{step}\n" for step in scored_steps))
        flags = ["--scores", scores]
    table = command("eval", config, "lr", "--steps", steps, "--format", "csv", *flags)
    return [float(line.split(",")[1]) for line in table.splitlines()[1:]]


def rates(job):
    return [step["rate"] for step in job["steps"]]


def samples(steps):
    return [sample for step in steps for batch in step["batches"] for sample in batch]


def epoch_of(job, epoch):
    return samples(step for step in job["steps"] if epoch < step["epoch"] <= epoch + 1)


def on_both(ranks, name):
    """Returns a job with the batches of both ranks in each step."""
    pairs = zip(ranks[0][name]["steps"], ranks[1][name]["steps"], strict=True)
    return {"steps": [first | {"batches": first["batches"] + second["batches"]} for first, second in pairs]}


def run_python(folder, *arguments):
    paths = [str(Path(regimen.__file__).parents[1])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OMP_NUM_THREADS": "1"}
    line = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        line, check=False, cwd=folder, env=environment, capture_output=True, text=True, timeout=400
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-6000:]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transformers")
    (folder / "run.toml").write_text(jobs.CONFIG)
    return folder


@pytest.fixture(scope="module")
def ranks(shared):
    """The results of every job that runs on two ranks, for each rank."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    run_python(shared, "-m", "torch.distributed.run", *launch, jobs.__file__, shared)
    return [json.loads((shared / f"rank{rank}.json").read_text()) for rank in range(2)]


@pytest.mark.parametrize("data", ["sampler", "budget"])
def test_every_sample_comes_once_an_epoch_and_epochs_differ(ranks, data):
    job = on_both(ranks, data)
    epochs = [epoch_of(job, epoch) for epoch in range(3)]
    assert [sorted(epoch) for epoch in epochs] == [EVERY_SAMPLE] * 3
    assert len(set(map(tuple, epochs))) == 3
    assert job["steps"][-1]["epoch"] == 3


def test_a_step_ends_with_its_epoch(ranks):
    assert [len(step["batches"]) for step in ranks[0]["sampler"]["steps"]] == [2, 2, 2, 1] * 3


def test_a_mixture_gives_each_rank_the_batches_of_the_command(shared, ranks):
    for rank in range(2):
        lines = command("batches", shared / "run.toml", "mixture", "--rank", rank, "--world-size", 2)
        first_id = {"web": 0, "code": 100}
        expected = [
            [first_id[name] + index for name, index in json.loads(line)] for line in lines.splitlines()
        ]
        assert [batch for step in ranks[rank]["mixture"]["steps"] for batch in step["batches"]] == expected


@pytest.mark.parametrize("data", ["sampler", "budget", "mixture"])
def test_rates_are_those_of_eval_and_only_scores_after_a_step_count(shared, ranks, data):
    steps = len(ranks[0][data]["steps"])
    expected = evaluated_rates(shared / "run.toml", steps, range(3, steps, 3))
    assert expected != evaluated_rates(shared / "run.toml", steps)
    assert rates(ranks[0][data]) == rates(ranks[1][data]) == expected


def test_scores_are_averaged_over_the_ranks(shared, ranks):
    # The best scores of the two ranks are 3 and 13.
    saved = torch.load(shared / "sampler/checkpoint-7/scheduler.pt")
    assert '"best":8' in saved["state"].replace(" ", "").replace("\\", "")


@pytest.mark.parametrize("data", ["sampler", "budget", "mixture"])
def test_a_resumed_run_is_the_run_that_never_stopped(ranks, data):
    for rank in ranks:
        assert len(rank[f"{data} stopped"]["steps"]) == 7
        assert rank[f"{data} stopped"]["steps"] + rank[f"{data} resumed"]["steps"] == rank[data]["steps"]
        assert rank[f"{data} resumed"]["weights"] == rank[data]["weights"]


@pytest.mark.parametrize("data", ["sampler", "budget"])
@pytest.mark.parametrize("accumulate", [1, 4])
def test_a_sampler_resumes_on_another_number_of_ranks(shared, ranks, data, accumulate):
    resumed = jobs.train(
        shared, "one", data, resume=f"{data}/checkpoint-7", gradient_accumulation_steps=accumulate
    )
    job = {"steps": on_both(ranks, f"{data} stopped")["steps"] + resumed["steps"]}
    steps = len(job["steps"])
    assert [sorted(epoch_of(job, epoch)) for epoch in range(3)] == [EVERY_SAMPLE] * 3
    assert rates(job) == evaluated_rates(shared / "run.toml", steps, range(3, steps, 3))


def test_a_mixture_resumes_on_another_number_of_ranks(shared, ranks):
    resumed = jobs.train(
        shared, "one", "mixture", resume="mixture/checkpoint-7", gradient_accumulation_steps=4
    )
    whole = on_both(ranks, "mixture")
    assert rates(resumed) == rates(whole)[7:]
    for step, expected in zip(resumed["steps"], whole["steps"][7:], strict=True):
        assert sorted(samples([step])) == sorted(samples([expected]))


@pytest.mark.parametrize("stop", [9, 14])
def test_stopping_neither_adds_nor_loses_an_epochs_score(tmp_path, stop):
    # An epoch has 7 steps. The Trainer evaluates when it stops at step 9, and saves before it evaluates at 14.
    options = {"eval_strategy": "epoch", "dataloader_num_workers": stop % 2}
    whole = jobs.train(tmp_path, "job", **options)
    assert rates(whole) == evaluated_rates(tmp_path / "run.toml", 21, [7, 14])
    stopped = jobs.train(tmp_path, "job", stop=stop, **options)
    resumed = jobs.train(tmp_path, "job", resume=f"job/checkpoint-{stop}", **options)
    assert stopped["steps"] + resumed["steps"] == whole["steps"]
    assert resumed["weights"] == whole["weights"]


@pytest.mark.parametrize(("data", "accumulate"), [("sampler", 2), ("mixture", 4), (None, 2)])
def test_a_run_that_max_steps_cut_short_goes_on(tmp_path, data, accumulate):
    options = {"gradient_accumulation_steps": accumulate, "save_strategy": "steps"}
    whole = jobs.train(tmp_path, "whole", data, **options)
    stopped = jobs.train(tmp_path, "job", data, max_steps=5, **options)
    resumed = jobs.train(tmp_path, "job", data, resume="job/checkpoint-5", **options)
    assert stopped["steps"] + resumed["steps"] == whole["steps"]
    finished = jobs.train(tmp_path, "job", data, resume=f"job/checkpoint-{len(whole['steps'])}", **options)
    assert finished["steps"] == []


@pytest.mark.parametrize(
    ("length", "steps"), [({"num_train_epochs": 1.5}, 11), ({"num_train_epochs": 1, "max_steps": 16}, 16)]
)
def test_the_arguments_give_the_length(tmp_path, length, steps):
    assert len(jobs.train(tmp_path, "job", **length)["steps"]) == steps


def test_a_checkpoint_made_inside_a_step_repeats_that_step(tmp_path):
    class SavesLikeJitCheckpoint(transformers.TrainerCallback):
        def on_step_begin(self, args, state, control, **_):
            if state.global_step == 4:
                trainer._save_checkpoint(trainer.model, trial=None)

    trainer, whole = jobs.make(tmp_path, "job")
    trainer.add_callback(SavesLikeJitCheckpoint())
    trainer.train()
    assert jobs.train(tmp_path, "job", resume="job/checkpoint-4")["steps"] == whole.steps[4:]


def test_a_step_that_overflowed_still_moves_the_schedule(tmp_path):
    class Overflows(transformers.TrainerCallback):
        def on_optimizer_step(self, args, state, control, optimizer, **_):
            optimizer._is_overflow = state.global_step == 1

    trainer, recorder = jobs.make(tmp_path, "job", max_steps=4, eval_strategy="no")
    trainer.add_callback(Overflows())
    trainer.train()
    assert [step["rate"] for step in recorder.steps] == evaluated_rates(tmp_path / "run.toml", 4)


def test_a_subclass_of_the_trainer_combines(tmp_path):
    class Seq2SeqTrainer(regimen.transformers.Trainer, transformers.Seq2SeqTrainer):
        pass

    assert jobs.train(tmp_path, "job", kind=Seq2SeqTrainer) == jobs.train(tmp_path, "job")
    with pytest.raises(TypeError, match="before Seq2SeqTrainer"):

        class Backwards(transformers.Seq2SeqTrainer, regimen.transformers.Trainer):
            pass


def test_training_again_starts_afresh(tmp_path):
    trainer, recorder = jobs.make(tmp_path, "job", max_steps=10)
    trainer.train()
    trainer.train()
    assert recorder.steps[:10] == recorder.steps[10:]


def test_a_scheduler_of_your_own_gets_the_scores(tmp_path):
    model = jobs.Model()
    optimizer = torch.optim.SGD(model.parameters(), lr=1)
    scheduler = regimen.torch.LRScheduler(optimizer, jobs.load(tmp_path).build("lr"), scales=[2])
    job = jobs.train(
        tmp_path, "job", given={"model": model, "optimizers": (optimizer, scheduler), "schedule": None}
    )
    assert rates(job) == [2 * rate for rate in evaluated_rates(tmp_path / "run.toml", 21, range(3, 21, 3))]


def test_other_batches_need_rebatch(tmp_path):
    stopped = jobs.train(tmp_path, "job", stop=3)
    options = {"resume": "job/checkpoint-3", "overrides": ["sampler.batch_size=2"]}
    with pytest.raises(ValueError, match="batch_size"):
        jobs.train(tmp_path, "job", **options)
    resumed = jobs.train(tmp_path, "job", given={"rebatch": True}, **options)
    assert sorted(epoch_of({"steps": stopped["steps"] + resumed["steps"]}, 0)) == EVERY_SAMPLE


def test_the_released_format_of_the_checkpoints_file_resumes(tmp_path):
    whole = jobs.train(tmp_path, "job", save_strategy="steps", save_steps=9)
    released = Path(__file__).with_name("fixtures") / "transformers/regimen.json"
    shutil.copy(released, tmp_path / "job/checkpoint-9")
    assert jobs.train(tmp_path, "job", resume="job/checkpoint-9")["steps"] == whole["steps"][9:]


def test_checkpoints_that_cannot_be_resumed_are_refused(tmp_path):
    jobs.train(tmp_path, "job", stop=3)
    with pytest.raises(ValueError, match="data"):
        jobs.train(tmp_path, "job", resume="job/checkpoint-3", given={"train_dataset": jobs.rows(41)})
    with pytest.raises(ValueError, match="was saved with a sampler"):
        jobs.train(tmp_path, "job", None, resume="job/checkpoint-3")
    (tmp_path / "job/checkpoint-3/optimizer.pt").unlink()
    with pytest.raises(ValueError, match="the scheduler is at step 0"):
        jobs.train(tmp_path, "job", resume="job/checkpoint-3")
    jobs.train(tmp_path, "bare", stop=3, save_only_model=True)
    with pytest.raises(ValueError, match="has no regimen.json"):
        jobs.train(tmp_path, "bare", resume="bare/checkpoint-3")


def test_a_mixture_may_ramp_the_size_of_its_one_microbatch(tmp_path):
    (tmp_path / "run.toml").write_text(
        jobs.CONFIG.replace("micro_batch_size = 2", "changes = [{ steps = 9, batch_size = 16 }]").replace(
            "[mixture]", "[data]"
        )
    )
    config = jobs.load(tmp_path)
    model = jobs.Model()
    args = transformers.TrainingArguments(tmp_path, use_cpu=True, save_strategy="no")
    web, code = jobs.sources().values()
    trainer = regimen.transformers.Trainer(
        model=model,
        args=args,
        train_dataset={"web": web, "code": code},
        sampler=config.build("data"),
        schedule=config.build("lr"),
    )
    metrics = trainer.train().metrics
    assert metrics["train_samples_per_second"] / metrics["train_steps_per_second"] == pytest.approx(
        10, rel=0.01
    )
    assert [len(batch) for batch in model.seen] == [8] * 9 + [16] * 3


RAMP = ["run.changes=[{steps=9, batch_size=16}]"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("mixture", {}, "gradient_accumulation_steps=4"),
        ("mixture", {"gradient_accumulation_steps": 4, "overrides": RAMP}, "from 4 to 8 batches"),
        (
            "mixture",
            {"gradient_accumulation_steps": 4, "max_steps": 13},
            "max_steps is 13, but the run ends at step 12",
        ),
        ("mixture", {"gradient_accumulation_steps": 4, "eval_strategy": "epoch"}, "no epochs"),
        ("sampler", {"auto_find_batch_size": True}, "auto_find_batch_size"),
        ("sampler", {"dataloader_in_order": False}, "in_order"),
        ("sampler", {"dataloader_drop_last": True}, "dataloader_drop_last"),
        ("sampler", {"warmup_steps": 2}, "warmup_steps"),
        ("sampler", {"lr_scheduler_type": "cosine"}, "lr_scheduler_type"),
        ("sampler", {"given": {"optimizers": (None, object())}}, "not both"),
        (None, {"given": {"sizes": [1]}}, "sampler"),
    ],
)
def test_a_use_that_cannot_be_correct_is_refused_before_a_step(tmp_path, data, options, message):
    with pytest.raises(ValueError, match=message):
        jobs.train(tmp_path, "job", data, stop=1, **options)


def test_only_a_plateau_needs_its_metric(tmp_path):
    options = {"metric_for_best_model": None, "given": {"eval_dataset": {"news": jobs.rows(5)}}}
    with pytest.raises(ValueError, match="eval_news_loss"):
        jobs.train(tmp_path, "job", **options)
    options["given"]["schedule"] = jobs.load(tmp_path).build("lr.schedule")
    assert len(jobs.train(tmp_path, "job", **options)["steps"]) == 21


RISING = 'lr = { "@schedules" = "plateau.v1", max_patience = 1, scale = 0.5, schedule = 0.01 }'
FALLING = 'lr = { "@schedules" = "plateau.v2", schedule = 0.01 }'
INNER_RISING = FALLING.replace("0.01", '{ "@schedules" = "plateau.v2", mode = "max", schedule = 0.01 }')


@pytest.mark.parametrize(
    ("lr", "metric", "greater", "options", "outcome"),
    [
        (RISING, None, None, {}, 'error: the plateau lr .* lower eval_loss .* mode = "min"'),
        (RISING, "loss", None, {}, "error: the plateau lr "),
        (INNER_RISING, None, None, {}, "error: the plateau lr.schedule "),
        (RISING, "worse", False, {}, "error: .*greater_is_better=True"),
        (FALLING, "negated_loss", True, {}, 'error: .*mode = "max"'),
        (FALLING, "worse", None, {"load_best_model_at_end": True, "save_strategy": "best"}, "error"),
        (FALLING, "worse", None, {}, "error: .*greater_is_better=False"),
        (RISING, "negated_loss", None, {}, "error"),
        (RISING, "negated_loss", True, {}, "$"),
        (RISING, None, None, {"eval_strategy": "no"}, "$"),
        (FALLING, None, None, {}, "$"),
    ],
)
def test_a_plateau_must_agree_with_the_direction_of_the_score(
    tmp_path, lr, metric, greater, options, outcome
):
    (tmp_path / "run.toml").write_text(lr)
    given = {"compute_metrics": lambda _: {"worse": 1, "negated_loss": -1}}
    arguments = {"metric_for_best_model": metric, "greater_is_better": greater, "max_steps": 1} | options
    trainer, recorder = jobs.make(tmp_path, "job", None, given=given, **arguments)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            trainer.train()
            said = "".join(f"warning: {each.message}" for each in caught if "as better" in str(each.message))
        except ValueError as error:
            said = f"error: {error}"
            assert recorder.steps == []
    assert re.match(outcome, said), said


def test_the_rest_of_the_config_resumes_too(tmp_path):
    other = '[decay]\n"@schedules" = "plateau.v2"\nfactor = 0.5\npatience = 0\nschedule = 1.0\n'
    (tmp_path / "run.toml").write_text(jobs.CONFIG + other)

    def make(config, **options):
        optimizer = torch.optim.SGD(jobs.Model().parameters())
        scheduler = regimen.torch.LRScheduler(optimizer, config.build("decay"))
        given = {"sampler": config.build("sampler"), "schedule": config.build("lr")}
        return jobs.make(tmp_path, "job", given=given, eval_strategy="no", **options)[0], scheduler

    trainer, scheduler = make(jobs.load(tmp_path), stop=3)
    scheduler.optimizer.step()
    scheduler.step(score=1)
    scheduler.step(score=2)
    trainer.train()

    config = jobs.load(tmp_path)
    trainer, scheduler = make(config, stop=4)
    trainer.train(resume_from_checkpoint=str(tmp_path / "job/checkpoint-3"))
    assert (scheduler.last_epoch, scheduler.get_last_lr()) == (2, [0.5])

    # The first trainer's loader and scheduler are still alive, and need no state from the checkpoint.
    given = {"sampler": config.build("sampler"), "schedule": config.build("lr")}
    assert len(jobs.train(tmp_path, "job", given=given, stop=5, resume="job/checkpoint-3")["steps"]) == 2


@pytest.mark.parametrize(("data", "accumulate"), [("sampler", 2), ("mixture", 4)])
def test_a_step_does_not_ask_the_engine_for_state(tmp_path, monkeypatch, data, accumulate):
    methods = []
    call = regimen._session.Session.call

    def noting(config, method, /, **params):
        methods.append(method)
        return call(config, method, **params)

    monkeypatch.setattr(regimen._session.Session, "call", noting)
    jobs.train(tmp_path, "job", data, max_steps=6, gradient_accumulation_steps=accumulate, eval_strategy="no")
    # Setting up saves a few times. A save at each step would make at least six.
    assert 0 < sum(method.endswith("save") for method in methods) < 6


def test_a_loader_from_a_subclass_is_refused(tmp_path):
    class Own(regimen.transformers.Trainer):
        def get_train_dataloader(self):
            return torch.utils.data.DataLoader(self.train_dataset)

    with pytest.raises(ValueError, match="get_train_dataloader"):
        jobs.train(tmp_path, "job", kind=Own)


def test_accelerate_trains_with_only_the_model_and_the_optimizer_prepared(shared, ranks):
    job = on_both(ranks, "accelerate None")
    first, second = samples(job["steps"][:4]), samples(job["steps"][4:])
    assert sorted(first) == sorted(second) == EVERY_SAMPLE
    assert first != second
    assert rates(job) == evaluated_rates(shared / "run.toml", 8)
    stopped, resumed = on_both(ranks, "accelerate stopped"), on_both(ranks, "accelerate resumed")
    assert stopped["steps"] + resumed["steps"] == job["steps"]


@pytest.mark.parametrize("prepared", ["loader", "scheduler"])
def test_accelerate_may_not_prepare_our_objects(shared, ranks, prepared):
    for job in [
        *(rank[f"accelerate {prepared}"] for rank in ranks),
        jobs.accelerate_loop(shared, also_prepare=prepared),
    ]:
        assert "only the model and the optimizer" in job["error"]
        assert job["steps"] == []
