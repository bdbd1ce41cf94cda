"""Fits under the real Lightning follow their run, and those that cannot are refused before a step."""

import importlib
import itertools
import logging
import re
import runpy
import warnings
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")
pl = pytest.importorskip("lightning.pytorch")
from marked import MARK, marked_overrides, unmarked_files

import regimen
import regimen.lightning
from regimen.torch import DataLoader, LRScheduler

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

SAMPLES = 24
LR = 'lr = { "@schedules" = "warmup_cosine.v1", max_rate = 1, warmup_steps = 1, total_steps = "${calc: steps(run)}" }\n'
STEADY = 'lr = { "@schedules" = "decaying.v1", base_rate = 1, decay = 0.1 }\n'
SAMPLER = 'sampler = { "@samplers" = "random.v1", batch_size = 3 }\n'
BUDGET = (
    'data = { "@datasets" = "given.v1" }\nsampler = { "@samplers" = "token_budget.v1", max_tokens = 24 }\n'
)
SAMPLED = (
    'run = { "@runs" = "sampled.v1", data = 24, sampler = "${sampler}", batches_per_step = 2, epochs = 3 }\n'
)
# Each config, with the block that makes its batches. The first four have 12 steps of 2 batches.
JOBS = {
    "sampled": (SAMPLER + SAMPLED + LR, "run"),
    "plain": (
        SAMPLER + 'run = { "@runs" = "run.v1", epochs = 3, epoch_samples = 24, batch_size = 6 }\n' + LR,
        "sampler",
    ),
    "mixture": (
        'run = { "@runs" = "run.v1", steps = 12, batch_size = 6, micro_batch_size = 3 }\n'
        'mixture = { "@mixtures" = "mixture.v1", run = "${run}", sources.a.samples = 24 }\n' + LR,
        "mixture",
    ),
    "blend": (
        SAMPLER
        + 'data = { "@datasets" = "blend.v1", sources.a.data = 24 }\n'
        + SAMPLED.replace("24", '"${data}"').replace(
            "epochs = 3", "steps = 12, skips = [{ at = 5, steps = 2 }]"
        )
        + LR,
        "run",
    ),
    "budget": (BUDGET + SAMPLED.replace("24", '"${data}"').replace("epochs = 3", "epochs = 2.5") + LR, "run"),
    "tokens": (BUDGET + SAMPLED.replace("24", '"${data}"').replace("epochs = 3", "tokens = 300") + LR, "run"),
    "steps": (SAMPLER + SAMPLED.replace("epochs = 3", "steps = 9") + LR, "run"),
    "no run": (SAMPLER + LR.replace('"${calc: steps(run)}"', "16"), "sampler"),
}
KINDS = ["sampled", "plain", "mixture", "blend"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(text, overrides=()):
    Path("run.toml").write_text(text)
    sizes = {"data": [1 + index * 7 % 11 for index in range(SAMPLES)]} if "given.v1" in text else None
    return regimen.load("run.toml", overrides, sizes=sizes)


class Recording:
    """Notes the rate and the samples of each step, and the samples of each validation."""

    def __init__(self, config):
        super().__init__()
        self.config = config
        self.weight = torch.nn.Parameter(torch.ones(1))
        self.steps = {}
        self.validations = {}

    def training_step(self, batch):
        rates = [group["lr"] for group in self.trainer.optimizers[0].param_groups]
        self.steps.setdefault(self.global_step, (rates, []))[1].extend(batch.tolist())
        return sum(each.sum() for each in self.parameters())

    def validation_step(self, batch):
        if not self.trainer.sanity_checking:
            self.validations.setdefault(self.global_step, []).extend(batch.tolist())
        self.log("val_loss", 1.0, batch_size=1)

    def test_step(self, batch):
        self.validation_step(batch)

    def configure_optimizers(self):
        optimizer = torch.optim.SGD([self.weight])
        return [optimizer], [LRScheduler(optimizer, self.config.build("lr"))]


class Module(Recording, pl.LightningModule):
    pass


class Estimating(Module):
    def configure_optimizers(self):
        self.estimate = self.trainer.estimated_stepping_batches
        return super().configure_optimizers()


class SaveEverywhere(pl.callbacks.Checkpoint):
    """Saves from each hook that Lightning's own callbacks save from, to files named STEP-HOOK.ckpt."""

    def on_train_batch_end(self, trainer, module, outputs, batch, index):
        trainer.save_checkpoint(f"{trainer.global_step}-batch{index % 2}.ckpt")

    def on_validation_end(self, trainer, module):
        if not trainer.sanity_checking:
            trainer.save_checkpoint(f"{trainer.global_step}-validation.ckpt")

    def on_train_epoch_end(self, trainer, module):
        trainer.save_checkpoint(f"{trainer.global_step}-epoch.ckpt")


def make_trainer(config, callback=None, callbacks=(), package=pl, **options):
    saves = any(isinstance(each, SaveEverywhere) for each in callbacks)
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    ours = regimen.lightning.Callback(config, **callback or {})
    return package.Trainer(
        accelerator="cpu", callbacks=[ours, *callbacks], enable_checkpointing=saves, **quiet | options
    )


def fit(job, *overrides, kind=Module, loader=None, validation=None, resume=None, save=None, **options):
    """Fit one of `JOBS`, or a pair like those, and return the module. `loader` and `validation` take the config."""
    text, block = JOBS.get(job, job)
    config = load(text, overrides)
    module, trainer = kind(config), make_trainer(config, **options)
    batches = loader(config) if loader else DataLoader(range(SAMPLES), config.build(block))
    trainer.fit(
        module,
        batches,
        validation(config) if validation else torch.utils.data.DataLoader([0]),
        ckpt_path=resume,
    )
    if save:
        trainer.save_checkpoint(save)
    return module


def plain_loop(job, *overrides):
    """Return the steps that a plain loop takes, as `Recording` notes them."""
    text, block = JOBS.get(job, job)
    config = load(text, overrides)
    loader, schedule = DataLoader(range(SAMPLES), config.build(block)), config.build("lr")
    steps = [torch.cat(batches).tolist() for _ in loader.epochs() for batches in loader.steps()]
    return {step: ([schedule(step)], samples) for step, samples in enumerate(steps)}


def between(steps, first, end=None):
    return dict(itertools.islice(steps.items(), first, end))


def own_loader(size):
    return lambda _: torch.utils.data.DataLoader(range(SAMPLES), size)


def said(caught):
    return [str(each.message) for each in caught if each.category is regimen.ConfigWarning]


@pytest.mark.parametrize("job", [job for job in JOBS if job != "no run"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"accumulate_grad_batches": 2, "max_epochs": -1},
        {"limit_train_batches": 6},
        {"limit_train_batches": 0.4},
        {"val_check_interval": 6},
        {"val_check_interval": 0.5, "min_epochs": 1},
        {"val_check_interval": 10, "check_val_every_n_epoch": None},
        {"max_time": "01:00:00:00"},
    ],
    ids=str,
)
def test_a_fit_takes_the_steps_of_its_run(job, options, recwarn):
    expected = plain_loop(job)
    assert fit(job, **options).steps == expected
    module = fit(job, kind=Estimating, **options)
    assert (module.steps, module.estimate) == (expected, len(expected))
    assert not said(recwarn)


@pytest.mark.parametrize(
    ("job", "options", "steps", "warning"),
    [
        *((job, {"max_steps": steps}, steps, None) for job in KINDS for steps in (5, 12)),
        *((job, {"max_epochs": 3}, 12, None) for job in ("sampled", "plain")),
        *(
            (job, {"max_epochs": 2}, 8, "max_epochs is 2, which is 8 steps.* step 12")
            for job in ("sampled", "plain")
        ),
        *((job, {"max_epochs": 9, "max_steps": 7}, 7, None) for job in KINDS),
        *((job, {"max_epochs": 2, "limit_train_batches": 4}, 4, "4 steps.* step 12") for job in KINDS),
        *((job, {"fast_dev_run": 4}, 2, None) for job in KINDS),
        *((job, {"max_time": {"seconds": 0}}, 0, None) for job in KINDS),
        ("sampled", {"max_epochs": 1, "max_steps": 100}, 4, "4 steps"),
        ("mixture", {"max_epochs": 1}, 12, None),
        ("mixture", {"max_epochs": 3, "limit_train_batches": 8}, 12, None),
        ("steps", {"max_epochs": 3}, 9, None),
    ],
    ids=str,
)
def test_a_fit_may_stop_early(job, options, steps, warning, recwarn):
    taken = fit(job, **options).steps
    assert len(taken) == steps
    assert taken == between(plain_loop(job), 0, steps)
    assert [bool(re.search(warning or "$^", each)) for each in said(recwarn)] == [True] * bool(warning)


def test_early_stopping_ends_a_run_and_leaves_a_job_with_no_run_open():
    for job, steps in [("sampled", 8), ("no run", 16)]:
        assert len(fit(job, callbacks=[pl.callbacks.EarlyStopping("val_loss", patience=1)]).steps) == steps


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ({}, ["the run sets max_steps=12 and accumulate_grad_batches=2"]),
        ({"max_steps": 3}, ["the run sets accumulate_grad_batches=2"]),
        ({"max_epochs": 3, "accumulate_grad_batches": 2}, []),
    ],
)
def test_what_was_filled_in_is_logged_once(options, lines, caplog):
    fit("sampled", kind=Estimating, **options)
    assert [text for *source, text in caplog.record_tuples if source == ["regimen", logging.INFO]] == lines


@pytest.mark.parametrize("job", KINDS)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_steps": 13}, "max_steps is 13, but the run ends at step 12"),
        ({"max_epochs": 4}, "max_epochs is 4.* step 12"),
        ({"accumulate_grad_batches": 4}, "pass accumulate_grad_batches=2 or leave it out"),
        ({"limit_train_batches": 5}, "multiple of 2, such as 4"),
        (
            {"callbacks": [pl.callbacks.GradientAccumulationScheduler({0: 2})]},
            "GradientAccumulationScheduler",
        ),
    ],
)
def test_a_mismatch_is_refused_before_a_step_also_on_a_resume(job, options, message):
    class Unused(Module):
        def training_step(self, batch):
            pytest.fail("a step was taken")

    fit(job, max_steps=5, save="5.ckpt")
    for resume in (None, "5.ckpt"):
        with pytest.raises(regimen.JobError, match=message):
            fit(job, kind=Unused, resume=resume, **options)


@pytest.mark.parametrize(
    ("overrides", "loader", "message"),
    [
        (["run.epoch_samples=48"], None, "48 samples in an epoch, but the job's dataset has 24"),
        (["sampler.batch_size=4"], None, "no accumulation gives 6"),
        (["run.batch_size=21"], None, "sampled.v1"),
        ([], own_loader(4), "the loader's batch size"),
        (["run.epoch_samples=48"], own_loader(3), "dataset has 24"),
    ],
)
def test_data_that_is_not_the_runs_is_refused(overrides, loader, message):
    with pytest.raises(regimen.JobError, match=message):
        fit("plain", *overrides, loader=loader)


def test_an_unchecked_fit_does_as_it_is_told():
    assert len(fit("plain", callback={"check": False}, accumulate_grad_batches=4, max_epochs=7).steps) == 14
    assert len(fit("no run", callback={"check": False}, max_epochs=3).steps) == 24


@pytest.mark.parametrize("kind", [Module, Estimating])
def test_the_estimate_holds_when_a_fit_resumes_in_a_short_last_epoch(kind):
    fit("sampled", "run.epochs=2.5", kind=kind, max_steps=9, save="9.ckpt")
    assert fit("sampled", "run.epochs=2.5", kind=Estimating, resume="9.ckpt").estimate == 10


@pytest.mark.parametrize("kind", [Module, Estimating])
def test_lightnings_own_loader_follows_the_run_too(kind):
    whole = fit("plain", kind=kind, loader=own_loader(3), callbacks=[SaveEverywhere()]).steps
    assert [rates for rates, _ in whole.values()] == [rates for rates, _ in plain_loop("plain").values()]
    assert {len(samples) for _, samples in whole.values()} == {6}
    for length in ({}, {"max_epochs": 3}):
        assert fit(
            "plain", kind=kind, loader=own_loader(3), resume="4-epoch.ckpt", **length
        ).steps == between(whole, 4)


@pytest.mark.parametrize(
    ("job", "options"),
    [
        ("sampled", {"max_epochs": 3, "max_steps": 6}),
        ("budget", {"val_check_interval": 3}),
        ("budget", {"kind": Estimating, "max_epochs": 3}),
        ("steps", {"limit_train_batches": 6}),
        ("plain", {"limit_train_batches": 0.8, "max_steps": 7}),
        ("mixture", {"limit_train_batches": 10, "kind": Estimating}),
    ],
    ids=str,
)
def test_every_checkpoint_resumes_to_the_same_steps(job, options):
    whole = fit(job, callbacks=[SaveEverywhere()], save="99-end.ckpt", **options)
    for checkpoint in Path().glob("*.ckpt"):
        step = int(checkpoint.stem.split("-")[0])
        resumed = fit(job, resume=checkpoint, **options)
        assert resumed.steps == between(whole.steps, step), checkpoint
        if job == "mixture":
            assert resumed.estimate == 12
        assert {each for each in resumed.validations if each > step} == {
            each for each in whole.validations if each > step
        }


@pytest.mark.parametrize(
    ("job", "short", "long"),
    [
        ("sampled", ["run.epochs=1.5"], []),
        ("sampled", ["run.epochs=2"], []),
        ("plain", ["run.epochs=2"], []),
        ("mixture", ["run.steps=5"], []),
        ("mixture", ["run.steps=5"], ["run.micro_batch_size=2"]),
    ],
    ids=str,
)
@pytest.mark.parametrize("checkpoint", ["end", "epoch", "batch1"])
def test_a_finished_run_takes_no_step_and_can_be_made_longer(job, short, long, checkpoint):
    steady = (JOBS[job][0].replace(LR, STEADY), JOBS[job][1])
    done = len(fit(steady, *short, callbacks=[SaveEverywhere()], save="end.ckpt").steps)
    resume = "end.ckpt" if checkpoint == "end" else f"{done}-{checkpoint}.ckpt"
    assert fit(steady, *short, resume=resume).steps == {}
    assert fit(steady, *long, resume=resume).steps == between(plain_loop(steady, *long), done)


OUT_OF_MEMORY = ["sampler.max_tokens=12", "run.batches_per_step=4"]


@pytest.mark.parametrize(
    ("job", "edit", "leeway"),
    [
        ("sampled", ["run.epochs=4"], {"reschedule": True}),
        ("sampled", ["sampler.seed=7"], {"fresh": ["run"]}),
        ("mixture", ["mixture.seed=7"], {"fresh": ["mixture"]}),
        ("budget", OUT_OF_MEMORY, {"fresh": ["run"], "reschedule": True}),
    ],
    ids=str,
)
@pytest.mark.parametrize("stop", [3, 4, 5])
def test_an_edit_needs_leeway_which_a_later_resume_may_keep(job, edit, leeway, stop):
    fit(job, max_steps=stop, save="old.ckpt")
    with pytest.raises(regimen.StateError):
        fit(job, *edit, resume="old.ckpt")
    first = fit(job, *edit, callback=leeway, resume="old.ckpt", max_steps=stop + 1, save="new.ckpt").steps
    rest = fit(job, *edit, callback=leeway, resume="new.ckpt").steps
    assert first | rest == between(plain_loop(job, *edit), stop)


@pytest.mark.parametrize("job", KINDS)
def test_a_fresh_scheduler_starts_anew_while_the_data_goes_on(job):
    fit(job, max_steps=5, save="old.ckpt")
    options = {"callback": {"fresh": ["lr"]}}
    first = fit(job, "lr.max_rate=2", resume="old.ckpt", max_steps=7, save="new.ckpt", **options).steps
    rest = fit(job, "lr.max_rate=2", resume="new.ckpt", **options).steps
    whole = plain_loop(job, "lr.max_rate=2")
    assert between(first | rest, 0, 7) == {
        step: (whole[step - 5][0], whole[step][1]) for step in range(5, 12)
    }


@pytest.mark.parametrize("job", KINDS)
@pytest.mark.parametrize(("stop", "kind"), [(5, Module), (12, Module), (12, Estimating)])
def test_a_fresh_loader_and_scheduler_take_a_whole_new_run(job, stop, kind):
    block = JOBS[job][1]
    edit = ["lr.max_rate=2", "mixture.seed=7" if job == "mixture" else "sampler.seed=7"]
    fit(job, max_steps=stop, save="old.ckpt")
    options = {"callback": {"fresh": ["lr", block]}, "kind": kind}
    first = fit(job, *edit, resume="old.ckpt", max_steps=stop + 2, save="new.ckpt", **options).steps
    rest = fit(job, *edit, resume="new.ckpt", **options).steps
    assert list((first | rest).values()) == list(plain_loop(job, *edit).values())


@pytest.mark.parametrize("job", ["sampled", "mixture"])
def test_a_fresh_loader_at_the_runs_end_is_refused(job):
    block = JOBS[job][1]
    fit(job, save="end.ckpt")
    edit = "mixture.seed=7" if job == "mixture" else "sampler.seed=7"
    with pytest.raises(regimen.StateError, match="would train nothing"):
        fit(job, edit, resume="end.ckpt", callback={"fresh": [block]})


def test_a_renamed_block_starts_anew_only_if_asked():
    fit("plain", max_steps=5, save="old.ckpt")
    renamed = (JOBS["plain"][0].replace("sampler =", "order ="), "order")
    with pytest.raises(regimen.StateError, match="fresh"):
        fit(renamed, resume="old.ckpt")
    whole = plain_loop("plain")
    taken = fit(renamed, resume="old.ckpt", callback={"fresh": ["order"]}).steps
    assert taken == {step: (whole[step][0], whole[step - 5][1]) for step in range(5, 12)}


TRIANGLE = SAMPLER + 'lr = { "@schedules" = "slanted_triangular.v1", max_rate = 1, num_steps = 10 }\n'


@pytest.mark.parametrize("loader", [None, own_loader(3)])
@pytest.mark.parametrize(
    ("text", "options", "outcome"),
    [
        (JOBS["no run"][0], {"max_epochs": 2}, "$"),
        (JOBS["no run"][0], {"max_epochs": 4, "accumulate_grad_batches": 2}, "$"),
        (JOBS["no run"][0], {"max_epochs": 4, "limit_train_batches": 4}, "$"),
        (JOBS["no run"][0], {"max_epochs": 4}, "error: the job has 32 steps.*ends-early"),
        (JOBS["no run"][0], {}, "error: the job has 8000 steps"),
        (JOBS["no run"][0], {"max_steps": 4}, "the job has 4 steps"),
        (JOBS["no run"][0].replace("lr =", "# regimen:ignore ends-early\nlr ="), {"max_epochs": 4}, "$"),
        (TRIANGLE, {"max_steps": 40}, "error: .*negative-value"),
    ],
)
def test_with_no_run_the_schedule_is_linted_against_the_fit(text, options, outcome, loader):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            fit((text, "sampler"), loader=loader, **options)
            result = "".join(said(caught))
        except regimen.JobError as error:
            result = f"error: {error}"
    assert re.match(outcome, result, re.DOTALL), result


@pytest.mark.parametrize(
    ("plateau", "callback", "message"),
    [
        ('"plateau.v2"', {}, "no monitor"),
        ('"plateau.v1", max_patience = 1, scale = 0.5', {"monitor": "val_loss"}, 'mode = "min"'),
    ],
)
def test_a_plateau_that_cannot_work_is_refused_unless_unchecked(plateau, callback, message):
    job = (SAMPLER + f'lr = {{ "@schedules" = {plateau}, schedule = 1.0 }}', "sampler")
    with pytest.raises(regimen.JobError, match=message):
        fit(job, callback=callback, max_epochs=1)
    assert len(fit(job, callback=callback | {"check": False}, max_epochs=1).steps) == 8


def test_a_data_module_with_workers_resumes():
    class Data(pl.LightningDataModule):
        def train_dataloader(self):
            return DataLoader(range(SAMPLES), config.build("run"), num_workers=1)

        def val_dataloader(self):
            return DataLoader(range(7), config.build("sampler"))

    steps = {}
    for options, resume in [({"max_steps": 5}, None), ({}, "5.ckpt")]:
        config = load(JOBS["sampled"][0])
        module, trainer = Module(config), make_trainer(config, **options)
        trainer.fit(module, datamodule=Data(), ckpt_path=resume)
        trainer.save_checkpoint("5.ckpt")
        steps |= module.steps
    assert steps == plain_loop("sampled")


class Manual(Module):
    """Steps two optimizers after every two batches."""

    accumulate = 2

    def __init__(self, config):
        super().__init__(config)
        self.other = torch.nn.Parameter(torch.ones(1))
        self.automatic_optimization = False

    def training_step(self, batch, index):
        first = self.lr_schedulers()[0]
        self.steps.setdefault(first.last_epoch, (first.get_last_lr(), []))[1].extend(batch.tolist())
        if (index + 1) % self.accumulate == 0:
            for each in [*self.optimizers(), *self.lr_schedulers()]:
                each.step()

    def configure_optimizers(self):
        optimizers = [torch.optim.SGD([each]) for each in self.parameters()]
        return optimizers, [LRScheduler(each, self.config.build("lr")) for each in optimizers]


@pytest.mark.parametrize("job", KINDS)
def test_a_module_that_steps_its_own_optimizers_follows_the_run(job):
    class Hasty(Manual):
        accumulate = 1

    whole = plain_loop(job)
    assert fit(job, kind=Manual, callbacks=[SaveEverywhere()], save="end.ckpt").steps == whole
    for checkpoint in ("10-batch0", "10-batch1"):  # Lightning counts the steps of both optimizers.
        assert fit(job, kind=Manual, resume=f"{checkpoint}.ckpt").steps == between(whole, 5)
    assert fit(job, kind=Manual, resume="end.ckpt").steps == {}
    with pytest.raises(regimen.JobError):
        fit(job, kind=Hasty)


@pytest.mark.parametrize("shares", ["block", "loader"])
@pytest.mark.parametrize("limit", [1.0, 2])
def test_a_validation_always_sees_the_same_samples_and_leaves_training_alone(shares, limit):
    def fit_both(**options):
        made = []

        def loader(config):
            if shares == "block" or not made:
                made.append(DataLoader(range(SAMPLES), config.build("sampler")))
            return made[-1]

        return fit("plain", loader=loader, validation=loader, limit_val_batches=limit, **options)

    first, rest = fit_both(max_steps=5, save="5.ckpt"), fit_both(resume="5.ckpt")
    assert first.steps | rest.steps == plain_loop("plain")
    one, *others = (first.validations | rest.validations).values()
    assert others == [one, one] and len(set(one)) == (6 if limit == 2 else SAMPLES)


def as_rank(monkeypatch, rank):
    """Have the trainer tell two data-parallel ranks, as its strategy does under tensor parallelism."""
    monkeypatch.setattr(pl.Trainer, "distributed_sampler_kwargs", {"num_replicas": 2, "rank": rank})


@pytest.mark.parametrize(("repeats", "count"), [(None, 7), (False, 7), (True, 8)])
def test_ranks_are_the_trainers_and_evaluation_has_no_repeats(monkeypatch, repeats, count):
    def validation(config):
        return DataLoader(range(7), config.build("sampler"), repeats=repeats)

    trained, validated, tested = [], [], []
    for rank in range(2):
        as_rank(monkeypatch, rank)
        module = fit("sampled", validation=validation, max_steps=4)
        trained += module.steps[3][1]
        validated += module.validations.pop(4)
        make_trainer(module.config).test(module, validation(module.config), verbose=False)
        tested += module.validations[0]
    assert sorted(trained) == sorted(plain_loop("sampled")[3][1])
    for samples in (validated, tested):
        assert set(samples) == set(range(7))
        assert len(samples) >= count if repeats else len(samples) == count


def test_a_backbone_that_is_unfrozen_resumes_at_its_rate():
    class Tuned(Module):
        def __init__(self, config):
            super().__init__(config)
            self.backbone = torch.nn.Linear(1, 1)

    def tune(*callbacks, **options):
        return fit(
            "sampled", kind=Tuned, callbacks=[pl.callbacks.BackboneFinetuning(1), *callbacks], **options
        ).steps

    whole = tune(SaveEverywhere())
    assert [len(rates) for rates, _ in whole.values()] == [1] * 4 + [2] * 8
    assert whole[6][0][1] == pytest.approx(whole[6][0][0] / 10)
    for checkpoint in ("3-batch1", "4-epoch", "6-batch1", "8-epoch"):
        assert tune(resume=f"{checkpoint}.ckpt") == between(whole, int(checkpoint[0])), checkpoint


class Remembering(Module):
    def __init__(self, config):
        super().__init__(config)
        self.save_hyperparameters()


def test_a_module_may_save_the_config_as_a_hyperparameter():
    first = fit("budget", kind=Remembering, max_steps=3, save="3.ckpt", logger=pl.loggers.CSVLogger("logs"))
    torch.load("3.ckpt", weights_only=True)
    assert first.steps | fit("budget", kind=Remembering, resume="3.ckpt").steps == plain_loop("budget")
    assert Remembering.load_from_checkpoint("3.ckpt").config.values == first.config.values


def test_no_file_of_a_job_has_the_value_of_a_variable(monkeypatch, capfd, caplog, recwarn):
    class Logging(Remembering):
        def on_fit_start(self):
            self.logger.log_hyperparams(self.config.masked_values)

    edits = marked_overrides(monkeypatch)
    options = {"kind": Logging, "logger": pl.loggers.CSVLogger("logs")}
    first = fit("budget", *edits, max_steps=3, save="3.ckpt", **options)
    fit("budget", *edits, resume="3.ckpt", save="end.ckpt", **options)
    assert MARK in first.config.values["key"]
    assert {"3.ckpt", "end.ckpt", "hparams.yaml"} <= unmarked_files()
    assert MARK not in f"{capfd.readouterr()} {caplog.text} {[str(each) for each in recwarn]}"
    monkeypatch.delenv("API_KEY")
    assert Remembering.load_from_checkpoint("end.ckpt").config.masked_values["key"] == "${env:API_KEY}"


def test_a_short_last_epoch_is_validated_at_its_end():
    assert list(fit("steps", val_check_interval=6).validations) == [3, 7, 9]


def test_the_collator_gets_each_steps_seq_length():
    def loader(config):
        return DataLoader(
            range(SAMPLES),
            config.build("mixture"),
            collate_fn=lambda _, seq_length: torch.tensor([seq_length]),
        )

    edit = ["run.steps=3", "run.seq_length=8", "run.changes=[{steps=2, seq_length=16}]"]
    assert [lengths for _, lengths in fit("mixture", *edit, loader=loader).steps.values()] == [
        [8, 8],
        [8, 8],
        [16, 16],
    ]
    with pytest.raises(regimen.JobError, match="seq_length"):
        fit("mixture", *edit)


def test_an_old_lightning_is_refused_at_import(monkeypatch):
    for package in ("lightning.pytorch", "pytorch_lightning"):
        monkeypatch.setattr(f"{package}.__version__", "2.4.0")
    with pytest.raises(ImportError, match="needs lightning 2.5 or later, but 2.4.0 is"):
        runpy.run_path(regimen.lightning.__file__)


def test_the_name_pytorch_lightning_works_too():
    package = importlib.import_module("pytorch_lightning")
    options = {"kind": type("Module", (Recording, package.LightningModule), {}), "package": package}
    first = fit("sampled", max_steps=5, save="5.ckpt", **options).steps
    assert first | fit("sampled", resume="5.ckpt", **options).steps == plain_loop("sampled")
