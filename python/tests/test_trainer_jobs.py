"""Jobs under the real Trainer follow their run. Those with the Trainer's own batches also run under transformers 4."""

import logging
import os
import re
import runpy
import sys
import warnings
from pathlib import Path

import pytest

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
transformers = pytest.importorskip("transformers")
pytest.importorskip("accelerate")

import torch
from marked import MARK, marked_overrides, unmarked_files

import regimen
from regimen import _versions
from regimen.torch import DataLoader
from regimen.transformers import Trainer

SAMPLES = 24
LR = 'lr = { "@schedules" = "warmup_cosine.v1", max_rate = 0.5, warmup_steps = 1, total_steps = "${calc: steps(run)}" }\n'
STEADY = 'lr = { "@schedules" = "decaying.v1", base_rate = 1, decay = 0.1 }\n'
FIXED = LR.replace('"${calc: steps(run)}"', "16")
SAMPLER = 'sampler = { "@samplers" = "random.v1", batch_size = 3, seed = 5 }\n'
BUDGET = (
    'data = { "@datasets" = "given.v1" }\nsampler = { "@samplers" = "token_budget.v1", max_tokens = 24 }\n'
)
SAMPLED = (
    'run = { "@runs" = "sampled.v1", data = 24, sampler = "${sampler}", batches_per_step = 2, epochs = 4 }\n'
)
COUNTED = 'run = { "@runs" = "run.v1", epochs = 4, epoch_samples = 24, batch_size = 6 }\n'
MIXTURE = """
run = { "@runs" = "run.v1", steps = 16, batch_size = 6, micro_batch_size = 3 }
mixture = { "@mixtures" = "mixture.v1", run = "${run}", seed = 5, sources.a.samples = 24 }
"""
# Each config, with the block that makes its batches. The first five have 16 steps of 2 batches.
JOBS = {
    "own": (COUNTED + LR, None),
    "sampled": (SAMPLER + SAMPLED + LR, "run"),
    "plain": (SAMPLER + COUNTED + LR, "sampler"),
    "mixture": (MIXTURE + LR, "mixture"),
    "blend": (
        SAMPLER
        + 'data = { "@datasets" = "blend.v1", sources.a.data = 24 }\n'
        + SAMPLED.replace("24", '"${data}"').replace(
            "epochs = 4", "steps = 16, skips = [{ at = 5, steps = 2 }]"
        )
        + LR,
        "run",
    ),
    "budget": (BUDGET + SAMPLED.replace("24", '"${data}"').replace("epochs = 4", "epochs = 2.5") + LR, "run"),
    "tokens": (BUDGET + SAMPLED.replace("24", '"${data}"').replace("epochs = 4", "tokens = 300") + LR, "run"),
    "own steps": (COUNTED.replace("epochs = 4", "steps = 9") + LR, None),
    "steps": (SAMPLER + SAMPLED.replace("epochs = 4", "steps = 9") + LR, "run"),
}
SAMPLERS = ["sampled", "plain", "mixture", "blend"]
KINDS = ["own", *SAMPLERS]
TAKES_SAMPLER = _versions.is_new_enough("transformers for a sampler", transformers.__version__)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(text, overrides=()):
    Path("run.toml").write_text(text)
    sizes = {"data": [1 + index * 7 % 11 for index in range(SAMPLES)]} if "given.v1" in text else None
    return regimen.load("run.toml", overrides, sizes=sizes)


class Model(torch.nn.Module):
    """Notes the rate and the samples of each step. Its loss never improves."""

    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.steps = {}

    def forward(self, index, labels):
        if self.training:
            rate = self.trainer.optimizer.param_groups[0]["lr"]
            self.steps.setdefault(self.trainer.state.global_step, (rate, []))[1].extend(index.tolist())
        return {"loss": 1 + 0 * self.weight.sum()}


def rows(first=0):
    return [{"index": first + index, "labels": 0, "unused": "text"} for index in range(SAMPLES)]


def make(job, *overrides, kind=Trainer, given=None, save=False, **arguments):
    """Return a trainer for one of `JOBS`, or for a pair like those. `given` goes to the trainer."""
    text, block = JOBS.get(job, job)
    if block and not TAKES_SAMPLER:
        pytest.skip("this version of transformers takes no sampler")
    config = load(text, overrides)
    defaults = {"use_cpu": True, "report_to": "none", "disable_tqdm": True, "save_steps": 1}
    defaults["save_strategy"] = "steps" if save else "no"
    if not block:
        defaults["per_device_train_batch_size"] = 3
    parts = {
        "model": Model(),
        "args": transformers.TrainingArguments("out", **defaults | arguments),
        "train_dataset": rows(),
        "eval_dataset": rows()[:1],
        "sampler": block and config.build(block),
        "schedule": config.build("lr"),
    }
    trainer = parts["model"].trainer = kind(**parts | (given or {}))
    return trainer


def train(job, *overrides, resume=None, **options):
    trainer = make(job, *overrides, **options)
    trainer.train(resume_from_checkpoint=resume and f"out/checkpoint-{resume}")
    return trainer.model.steps


def expected(job, *overrides):
    """Return the steps of a plain loop. Only the Trainer can tell the samples of its own batches."""
    text, block = JOBS.get(job, job)
    config = load(text, overrides)
    if block:
        loader = DataLoader(range(SAMPLES), config.build(block))
        steps = [torch.cat(batches).tolist() for _ in loader.epochs() for batches in loader.steps()]
    else:
        told = {"gradient_accumulation_steps": 2, "max_steps": config.build("run").steps}
        steps = [samples for _, samples in train((STEADY, None), **told).values()]
    return {step: (config.build("lr")(step), samples) for step, samples in enumerate(steps)}


def between(steps, first, end=None):
    return dict(list(steps.items())[first:end])


def said(caught):
    return [str(each.message) for each in caught if each.category is regimen.ConfigWarning]


@pytest.mark.parametrize("job", JOBS)
def test_a_job_takes_the_steps_of_its_run_and_resumes_from_each(job, recwarn):
    whole = expected(job)
    assert train(job, save=True) == whole
    for step in {1, 3, 4, 5, len(whole) - 1, len(whole)}:
        assert train(job, resume=step) == between(whole, step), step
    assert not said(recwarn)


@pytest.mark.parametrize(
    ("job", "options", "steps", "warning"),
    [
        *((job, {"max_steps": 5}, 5, None) for job in KINDS),
        *((job, {"max_steps": 16, "gradient_accumulation_steps": 2}, 16, None) for job in KINDS),
        *((job, {"num_train_epochs": 4}, 16, None) for job in KINDS),
        *((job, {"num_train_epochs": 1.5}, 6, "is 1.5, which is 6 steps.* step 16") for job in KINDS[:3]),
        *((job, {"learning_rate": 0.5, "per_device_train_batch_size": 3}, 16, None) for job in KINDS),
        *((job, {"data_seed": 5, "seed": 9}, 16, None) for job in SAMPLERS),
        ("steps", {"num_train_epochs": 2.25}, 9, None),
        ("sampled", {"dataloader_num_workers": 1, "eval_strategy": "epoch", "max_steps": 5}, 5, None),
    ],
    ids=str,
)
def test_arguments_may_agree_with_the_run_or_stop_early(job, options, steps, warning, recwarn):
    assert train(job, **options) == between(expected(job), 0, steps)
    assert [bool(re.search(warning or "$^", each)) for each in said(recwarn)] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("job", "options", "message"),
    [
        *((job, {"max_steps": 17}, "max_steps is 17, but the run ends at step 16") for job in KINDS),
        *((job, {"num_train_epochs": 5}, "is 5, which is 20 steps.* step 16") for job in KINDS[:3]),
        *(
            (job, {"gradient_accumulation_steps": 4}, "gradient_accumulation_steps=2 or leave")
            for job in KINDS
        ),
        *((job, {"learning_rate": 0.1}, "learning_rate is 0.1.* peak is 0.5") for job in KINDS),
        *((job, {"per_device_train_batch_size": 6}, "is 6, but .* batches of 3") for job in SAMPLERS),
        *((job, {"data_seed": 6}, "data_seed is 6.* seed 5") for job in SAMPLERS),
        ("budget", {"per_device_train_batch_size": 6}, "whose size varies"),
        ("own", {"per_device_train_batch_size": 4}, "no accumulation gives 6"),
        ("own", {"given": {"train_dataset": rows() * 2}}, "dataset has 48"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mismatch_is_refused_before_a_step_also_on_a_resume(job, options, message):
    train(job, max_steps=2, save=True)
    for resume in (None, "out/checkpoint-2"):
        trainer = make(job, **options)
        with pytest.raises(regimen.JobError, match=message):
            trainer.train(resume_from_checkpoint=resume)
        assert not trainer.model.steps


@pytest.mark.parametrize("job", ["own", "plain"])
def test_an_unchecked_job_does_as_it_is_told(job):
    options = {"gradient_accumulation_steps": 4, "num_train_epochs": 9, "learning_rate": 0.1}
    assert len(train(job, given={"check": False}, **options)) == 18


@pytest.mark.parametrize("job", KINDS)
def test_what_was_filled_in_is_logged_and_does_not_bind_the_next_job(job, caplog):
    first = make(job)
    first.train()
    lines = [text for *source, text in caplog.record_tuples if source == ["regimen", logging.INFO]]
    assert lines == ["the run sets max_steps=16 and gradient_accumulation_steps=2"]
    edit = "run.batches_per_step=4" if job in ("sampled", "blend") else "run.batch_size=12"
    assert {len(samples) for _, samples in train(job, edit, given={"args": first.args}).values()} == {12}


@pytest.mark.parametrize(
    ("job", "short", "long"),
    [
        ("own", "run.epochs=2", []),
        ("sampled", "run.epochs=1.5", []),
        ("plain", "run.epochs=2", []),
        ("mixture", "run.steps=5", ["run.micro_batch_size=2"]),
    ],
)
def test_a_finished_run_can_be_made_longer(job, short, long):
    steady = (JOBS[job][0].replace(LR, STEADY), JOBS[job][1])
    done = len(train(steady, short, save=True))
    assert train(steady, *long, resume=done) == between(expected(steady, *long), done)


@pytest.mark.parametrize(
    ("job", "edit", "leeway"),
    [
        ("own", ["run.epochs=5"], {"reschedule": True}),
        ("sampled", ["run.epochs=5"], {"reschedule": True}),
        ("sampled", ["sampler.seed=7"], {"fresh": ["run"]}),
        ("mixture", ["mixture.seed=7"], {"fresh": ["mixture"]}),
        (
            "budget",
            ["sampler.max_tokens=12", "run.batches_per_step=4"],
            {"fresh": ["run"], "reschedule": True},
        ),
    ],
    ids=str,
)
def test_an_edit_needs_leeway_which_a_later_resume_may_keep(job, edit, leeway):
    train(job, max_steps=5, save=True)
    with pytest.raises(regimen.StateError):
        train(job, *edit, resume=5)
    first = train(job, *edit, given=leeway, resume=5, max_steps=6, save=True)
    assert first | train(job, *edit, given=leeway, resume=6) == between(expected(job, *edit), 5)


@pytest.mark.parametrize("job", KINDS)
def test_a_fresh_scheduler_starts_anew_while_the_data_goes_on(job):
    train(job, max_steps=5, save=True)
    options = {"given": {"fresh": ["lr"]}, "save": True}
    taken = train(job, "lr.max_rate=2", resume=5, **options)
    assert train(job, "lr.max_rate=2", resume=7, **options) == between(taken, 2)
    whole = expected(job, "lr.max_rate=2")
    if job in ("own", "plain"):  # Their run ends with the scheduler, and that of the others with the data.
        assert max(taken) == 20
        assert train(job, "lr.max_rate=2", resume=5, max_steps=18, **options) == between(taken, 0, 13)
    assert between(taken, 0, 11) == {step: (whole[step - 5][0], whole[step][1]) for step in range(5, 16)}


@pytest.mark.parametrize("job", SAMPLERS)
@pytest.mark.parametrize("stop", [5, 16])
def test_a_fresh_loader_and_scheduler_take_a_whole_new_run(job, stop):
    edit = ["lr.max_rate=2", "mixture.seed=7" if job == "mixture" else "sampler.seed=7"]
    train(job, max_steps=stop, save=True)
    options = {"given": {"fresh": ["lr", JOBS[job][1]]}, "save": True}
    taken = train(job, *edit, resume=stop, **options)
    assert list(taken.values()) == list(expected(job, *edit).values())
    assert train(job, *edit, resume=stop + 2, **options) == between(taken, 2)


@pytest.mark.parametrize("job", ["sampled", "mixture"])
def test_a_fresh_loader_at_the_runs_end_is_refused(job):
    train(job, save=True)
    edit = "mixture.seed=7" if job == "mixture" else "sampler.seed=7"
    with pytest.raises(regimen.StateError, match="would train nothing"):
        train(job, edit, resume=16, given={"fresh": [JOBS[job][1]]})


TRIANGLE = 'lr = { "@schedules" = "slanted_triangular.v1", max_rate = 1, num_steps = 10 }\n'


@pytest.mark.parametrize("block", [None, "sampler"])
@pytest.mark.parametrize(
    ("text", "options", "outcome"),
    [
        (FIXED, {"num_train_epochs": 2}, "$"),
        (FIXED, {"num_train_epochs": 4, "gradient_accumulation_steps": 2}, "$"),
        (FIXED, {}, "error: the job has 24 steps.*ends-early"),
        (FIXED, {"max_steps": 4}, "the job has 4 steps"),
        ("# regimen:ignore ends-early\n" + FIXED, {}, "$"),
        (FIXED, {"given": {"check": False}}, "$"),
        (TRIANGLE, {"max_steps": 40}, "error: .*negative-value"),
    ],
)
def test_with_no_run_the_schedule_is_linted_against_the_job(text, options, outcome, block):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            train((SAMPLER + text, block), **options)
            result = "".join(said(caught))
        except regimen.JobError as error:
            result = f"error: {error}"
    assert re.match(outcome, result, re.DOTALL), result


@pytest.mark.parametrize(
    "evaluation", [{"eval_strategy": "epoch"}, {"eval_strategy": "steps", "eval_steps": 4}]
)
def test_a_plateau_with_the_trainers_own_batches_cuts_and_resumes(evaluation):
    job = (COUNTED + 'lr = { "@schedules" = "plateau.v2", schedule = 1.0, factor = 0.5, patience = 0 }', None)
    whole = train(job, save=True, **evaluation)
    assert [rate for rate, _ in whole.values()] == [1] * 8 + [0.5] * 4 + [0.25] * 4
    for step in (4, 7, 8, 9):
        assert train(job, resume=step, **evaluation) == between(whole, step), step


def test_the_collator_gets_each_steps_seq_length():
    def collate(samples, seq_length):
        assert "unused" not in samples[0]
        return {"index": torch.tensor([seq_length]), "labels": torch.zeros(1)}

    edit = ["run.steps=3", "run.seq_length=8", "run.changes=[{steps=2, seq_length=16}]"]
    taken = train("mixture", *edit, given={"data_collator": collate})
    assert [lengths for _, lengths in taken.values()] == [[8, 8], [8, 8], [16, 16]]
    with pytest.raises(regimen.JobError, match="seq_length"):
        train("mixture", *edit)


def test_an_optimizer_need_not_have_defaults():
    class Sharded(torch.optim.Optimizer):
        """As accelerate's wrapper of DeepSpeed's optimizers, which are not torch's and hold one that is."""

        def __init__(self, inner):
            self.optimizer = type("ZeRO", (), {"optimizer": inner, "param_groups": inner.param_groups})()

        param_groups = property(lambda self: self.optimizer.param_groups)
        defaults = property(lambda self: self.optimizer.defaults)

    trainer = make("own")
    inner = torch.optim.SGD(trainer.model.parameters())
    trainer.create_scheduler(16, Sharded(inner)).step()
    assert inner.param_groups[0]["lr"] == 0.5


class Preparing(transformers.Trainer):
    """As TRL's SFTTrainer, it looks into its dataset and prepares it while it is made."""

    def __init__(self, model, args, data_collator=None, train_dataset=None, eval_dataset=None):
        assert "index" in next(iter(train_dataset))
        train_dataset = self._prepare_dataset(train_dataset, "train")
        super().__init__(
            model, args, data_collator, train_dataset, self._prepare_dataset(eval_dataset, "eval")
        )

    def _prepare_dataset(self, dataset, name):
        return [row | {"index": row["index"] + 1000} for row in dataset]


def test_a_trainer_that_prepares_its_dataset_prepares_each_source():
    class Both(Trainer, Preparing):
        pass

    given = {"train_dataset": {"a": rows(), "b": rows(100)}}
    job = (MIXTURE.replace("samples = 24", "samples = 24, sources.b.samples = 24") + LR, "mixture")
    taken = train(job, kind=Both, given=given)
    assert {sample // 100 for _, samples in taken.values() for sample in samples} == {10, 11}


@pytest.mark.parametrize(
    ("package", "version", "module"),
    [
        ("torch", "2.5.1+cpu", "torch"),
        ("transformers", "4.46.3", "transformers"),
        ("accelerate", "1.2.1", "transformers"),
    ],
)
def test_an_old_framework_is_refused_at_import(monkeypatch, package, version, module):
    monkeypatch.setattr(sys.modules[package], "__version__", version)
    with pytest.raises(ImportError, match=f"regimen.{module} needs {package} .* but {re.escape(version)} is"):
        runpy.run_path(getattr(regimen, module).__file__)


def test_a_sampler_is_refused_where_transformers_is_too_old_for_it(monkeypatch):
    if TAKES_SAMPLER:
        monkeypatch.setattr("regimen.transformers.transformers.__version__", "5.9.0")
    with pytest.raises(ImportError, match="sampler= needs transformers 5.15 or later"):
        make("own", given={"sampler": load(SAMPLER).build("sampler")})


@pytest.mark.parametrize("job", SAMPLERS)
def test_no_file_of_a_job_has_the_value_of_a_variable(job, monkeypatch, capfd, caplog, recwarn):
    edits = marked_overrides(monkeypatch)
    for steps, resume in [(2, None), (4, "out/checkpoint-2")]:
        trainer = make(job, *edits, save=True, max_steps=steps)
        # A program may hang its config on the arguments, which the Trainer pickles.
        trainer.args.experiment = load(JOBS[job][0], edits)
        trainer.train(resume_from_checkpoint=resume)
    assert MARK in trainer.args.experiment.values["key"]
    assert {"regimen.json", "scheduler.pt", "training_args.bin"} <= unmarked_files()
    assert MARK not in f"{capfd.readouterr()} {caplog.text} {[str(each) for each in recwarn]}"
