"""Fits under the real Lightning, on one rank and on two."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

pytest.importorskip("lightning")

import lightning
import lightning_job as job

import regimen.lightning
from regimen._binary import find_binary

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

Batches = list[dict[str, Any]]

# On two ranks, an epoch of the sampler has 12 batches in 6 steps, and the mixture 24 batches in 12 steps.
TWO_RANKS = {
    "sampler": {"data": "sampler", "max_epochs": 3, "accumulate_grad_batches": 2},
    "mixture": {"data": "mixture", "accumulate_grad_batches": 2, "val_check_interval": 6},
}
# The same steps on one rank.
ONE_RANK = {
    "sampler": {"data": "sampler", "max_epochs": 3, "accumulate_grad_batches": 4},
    "mixture": {"data": "mixture", "accumulate_grad_batches": 4, "val_check_interval": 12},
}
# Checkpoints of the fits on two ranks, and the step that each goes on with.
STOPS = [
    ("sampler", "batch-16", 8),
    ("sampler", "batch-17", 8),
    ("sampler", "batch-24", 12),
    ("sampler", "validation-24", 12),
    ("sampler", "epoch-24", 12),
    ("mixture", "batch-9", 4),
    ("mixture", "batch-12", 6),
    ("mixture", "validation-12", 6),
]


def steps_of(*ranks: Batches, first: int = 0) -> list[tuple[int, int, float, list[int]]]:
    """Return each step's number, epoch, rate and samples. Ranks that disagree give a step twice."""
    steps: dict[tuple[int, int, float], list[int]] = {}
    for batches in ranks:
        for batch in batches:
            assert batch["logged_step"] == batch["step"]
            if batch["step"] >= first:
                steps.setdefault((batch["step"], batch["epoch"], batch["rate"]), []).extend(batch["samples"])
    return [(*key, sorted(samples)) for key, samples in sorted(steps.items())]


def command(*arguments: Any, cwd: Path) -> str:
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
    environment["PYTHONPATH"] = str(Path(regimen.__file__).parent.parent)
    words = [str(argument) for argument in arguments]
    done = subprocess.run(
        words, check=False, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("lightning")
    (folder / "run.toml").write_text(job.CONFIG)
    return folder


@pytest.fixture(scope="module")
def two_ranks(folder: Path) -> dict[str, list[Batches]]:
    """Run all the fits on two ranks in one launch, and return each fit's batches by rank."""
    fits: dict[str, Any] = {}
    for data, options in TWO_RANKS.items():
        fits[data] = {**options, "save": data}
        job.fit(folder, **ONE_RANK[data], save=f"{data}-alone")
        fits[f"{data}-grown"] = {**options, "resume": f"{data}-alone/batch-32"}
    for data, stop, _ in STOPS:
        fits[f"{data}/{stop}"] = {**TWO_RANKS[data], "resume": f"{data}/{stop}"}
    (folder / "fits.json").write_text(json.dumps(fits))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = [
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    command(sys.executable, "-m", *torchrun, job.__file__, folder, cwd=folder)
    ranks = [json.loads((folder / f"rank{rank}.json").read_text()) for rank in range(2)]
    return {name: [rank[name] for rank in ranks] for name in ranks[0]}


def test_every_sample_comes_once_an_epoch_and_epochs_differ(two_ranks):
    epochs: dict[int, list[int]] = {}
    for _, epoch, _, samples in steps_of(*two_ranks["sampler"]):
        epochs.setdefault(epoch, []).extend(samples)
    assert [sorted(samples) for samples in epochs.values()] == [list(range(job.SAMPLES))] * 3
    assert len({tuple(samples) for samples in epochs.values()}) == 3


def test_a_validation_counts_each_sample_once(two_ranks):
    first, second = two_ranks["validation"]
    assert sorted(first + second) == list(range(7))


def test_fabric_does_not_shard_the_batches_again(two_ranks):
    for batches, fitted in zip(two_ranks["fabric"], two_ranks["sampler"], strict=True):
        assert batches == [batch["samples"] for batch in fitted if batch["epoch"] == 0]


def test_a_mixture_gives_each_rank_the_batches_of_the_command(folder, two_ranks):
    for rank, batches in enumerate(two_ranks["mixture"]):
        lines = command(
            find_binary(), "batches", "run.toml", "mixture", "--rank", rank, "--world-size", 2, cwd=folder
        )
        offsets = {"web": 0, "code": 1000}
        expected = [
            [offsets[name] + index for name, index in json.loads(line)] for line in lines.splitlines()
        ]
        assert [batch["samples"] for batch in batches] == expected


@pytest.mark.parametrize(("data", "steps", "steps_per_validation"), [("sampler", 18, 6), ("mixture", 12, 3)])
def test_rates_are_evals_and_the_mean_score_cuts_them(folder, two_ranks, data, steps, steps_per_validation):
    at = ",".join(map(str, range(steps)))
    table = command(find_binary(), "eval", "run.toml", "cosine", "--at", at, "--format", "csv", cwd=folder)
    rates = [float(line.split(",")[1]) for line in table.splitlines()[1:]]
    # The first score is the best so far. Had the sanity check counted, that score would cut too.
    cuts = [max(step // steps_per_validation - 1, 0) for step in range(steps)]
    expected = [rate * 0.5**count for rate, count in zip(rates, cuts, strict=True)]
    assert [rate for _, _, rate, _ in steps_of(*two_ranks[data])] == expected


@pytest.mark.parametrize(("data", "stop", "step"), STOPS)
def test_a_resumed_fit_goes_on_as_if_it_had_not_stopped(folder, two_ranks, data, stop, step):
    for whole, resumed in zip(two_ranks[data], two_ranks[f"{data}/{stop}"], strict=True):
        assert resumed == [batch for batch in whole if batch["step"] >= step]
    alone = job.fit(folder, **ONE_RANK[data], resume=f"{data}/{stop}")
    assert steps_of(alone) == steps_of(*two_ranks[data], first=step)


@pytest.mark.parametrize("data", TWO_RANKS)
def test_a_fit_resumes_on_more_ranks(two_ranks, data):
    assert steps_of(*two_ranks[f"{data}-grown"]) == steps_of(*two_ranks[data], first=8)


@pytest.mark.parametrize("limit", [{"max_epochs": 2}, {"max_steps": 7}])
def test_every_checkpoint_resumes_when_epochs_differ_in_length(folder, limit):
    """Steps are short at an epoch's end, and validations fall in mid-step."""
    options = {"data": "growing", "accumulate_grad_batches": 3, "val_check_interval": 4, **limit}
    name = f"uneven-{next(iter(limit))}"
    whole = job.fit(folder, **options, save=name)
    for epoch in range(whole[-1]["epoch"] + ("max_epochs" in limit)):
        samples = [sample for batch in whole if batch["epoch"] == epoch for sample in batch["samples"]]
        assert sorted(samples) == list(range(job.SAMPLES))
    checkpoints = sorted((folder / name).iterdir())
    assert len(checkpoints) > len(whole)
    for checkpoint in checkpoints:
        taken = int(checkpoint.stem.split("-")[1])
        step = whole[taken]["step"] if taken < len(whole) else whole[-1]["step"] + 1
        resumed = job.fit(folder, **options, resume=f"{name}/{checkpoint.stem}")
        assert resumed == [batch for batch in whole if batch["step"] >= step], checkpoint.stem


def test_a_step_takes_only_its_first_score_and_the_untrained_model_none(folder):
    class Noisy(job.Recorder):
        def validation_step(self, batch: Any) -> None:
            self.log("score", float(len(self.batches)), batch_size=1)

    config = job.load(folder, {"lr.schedule": 1.0})
    model = Noisy(config)
    callback = regimen.lightning.Callback(config, monitor="score")
    trainer = job.make_trainer(callback, max_steps=3, accumulate_grad_batches=2, val_check_interval=1)
    trainer.fit(model, job.make_loader(config, "sampler"), job.validation_loader())
    assert [batch["rate"] for batch in model.batches] == [1, 1, 1, 1, 0.5, 0.5]


@pytest.mark.parametrize("data", ONE_RANK)
def test_a_step_does_not_ask_the_engine_for_state(folder, monkeypatch, data):
    methods = []
    call = regimen._session.Session.call

    def noting(config, method, /, **params):
        methods.append(method)
        return call(config, method, **params)

    monkeypatch.setattr(regimen._session.Session, "call", noting)
    assert len(job.fit(folder, **ONE_RANK[data], max_steps=6, limit_val_batches=0)) == 24
    # Setting up saves a few times. A save at each step would make at least six.
    assert 0 < sum(method.endswith("save") for method in methods) < 6


class StopAfter(lightning.Callback):
    def __init__(self, batches: int) -> None:
        self.batches = batches

    def on_train_batch_end(self, trainer: lightning.Trainer, *_: Any) -> None:
        trainer.should_stop = trainer.fit_loop.total_batch_idx + 1 >= self.batches


@pytest.mark.parametrize("data", ONE_RANK)
@pytest.mark.parametrize("how", ["max_steps", "should_stop"])
def test_a_fit_that_stops_early_keeps_the_rest_of_its_epoch(folder, data, how):
    options = ONE_RANK[data]
    whole = job.fit(folder, **options)
    name = f"{data}-{how}"
    if how == "max_steps":
        job.fit(folder, **options, max_steps=8, save=name)
    else:
        job.fit(folder, data, StopAfter(32), **{k: v for k, v in options.items() if k != "data"}, save=name)
    assert job.fit(folder, **options, resume=f"{name}/epoch-32", workers=1) == whole[32:]


def test_a_finished_mixture_can_be_made_longer(folder):
    options = ONE_RANK["mixture"]
    job.fit(folder, **options, overrides={"run.steps": 6}, save="short")
    assert job.fit(folder, **options, overrides={"run.steps": 6}, resume="short/epoch-24") == []
    assert job.fit(folder, **options, resume="short/epoch-24") == job.fit(folder, **options)[24:]


def test_loaders_may_come_from_hooks_and_be_measured_early(folder):
    class WithHooks(job.Recorder):
        def train_dataloader(self) -> Any:
            return job.make_loader(self.config, "growing")

        def val_dataloader(self) -> Any:
            return job.make_loader(self.config, "sampler", repeats=False)

        def configure_optimizers(self) -> Any:
            assert self.trainer.estimated_stepping_batches > 0
            return super().configure_optimizers()

    whole = job.fit(folder, "growing", max_epochs=3, save="hooks")
    config = job.load(folder)
    model = WithHooks(config)
    trainer = job.make_trainer(regimen.lightning.Callback(config, monitor="score"), max_epochs=3)
    trainer.fit(model, ckpt_path=folder / "hooks/batch-20.ckpt")
    assert model.batches == whole[20:]
    state = config.state_dict()
    trainer.validate(model, ckpt_path=folder / "hooks/batch-2.ckpt", verbose=False)
    assert config.state_dict() == state


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": "mixture", "accumulate_grad_batches": 2}, "pass accumulate_grad_batches=4"),
        ({**ONE_RANK["mixture"], "max_epochs": 2}, "whole run is one epoch"),
        (
            {**ONE_RANK["mixture"], "overrides": ["run.changes=[{steps=9, batch_size=16}]"]},
            "from 4 to 8 batches",
        ),
        ({"data": "sampler", "overfit_batches": 2}, "overfit with a torch"),
    ],
)
def test_options_that_cannot_be_right_are_refused(folder, options, message):
    with pytest.raises(ValueError, match=message):
        job.fit(folder, **options)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("no callback", r"add regimen\.lightning\.Callback"),
        ("no callback, and torch's loader", r"add regimen\.lightning\.Callback"),
        ("two callbacks", "more than one"),
        ("unknown metric", r"logged metrics are \['score'\]"),
        ("another config", "same Config object"),
        ("combined", "with a mixture"),
        ("frequency", "every optimizer step"),
        ("second fit", "pass it to fit as ckpt_path"),
        ("foreign checkpoint", "saved without regimen"),
    ],
)
def test_a_mistake_gets_an_error_that_says_what_to_do(folder, mistake, message):
    config = job.load(folder)
    model = job.Recorder(config, frequency=2 if mistake == "frequency" else 1)
    callbacks = [
        regimen.lightning.Callback(config, monitor="loss" if mistake == "unknown metric" else "score")
    ]
    loader: Any = job.make_loader(job.load(folder) if mistake == "another config" else config, "sampler")
    checkpoint = None
    if mistake.startswith("no callback"):
        callbacks = []
    if mistake.endswith("torch's loader"):
        loader = job.validation_loader()
    if mistake == "two callbacks":
        callbacks.append(regimen.lightning.Callback(config))
    if mistake == "combined":
        loader = [loader, job.validation_loader()]
    if mistake == "foreign checkpoint":
        checkpoint = folder / "foreign.ckpt"
        plain = job.make_trainer(max_epochs=1)
        plain.fit(job.Recorder(job.load(folder), interval="step"), job.validation_loader())
        plain.save_checkpoint(checkpoint)
    trainer = job.make_trainer(*callbacks, max_epochs=1)
    if mistake == "second fit":
        trainer.fit(model, loader)
        trainer.fit_loop.max_epochs = 2
    with pytest.raises((ValueError, RuntimeError), match=message):
        trainer.fit(model, loader, job.validation_loader(), ckpt_path=checkpoint)
