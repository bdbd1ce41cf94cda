"""The project in examples/lightning, under each way to launch it. test_examples.py kills and resumes it."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("lightning")

from loader_support import SECONDS_TO_HANG, torchrun

from regimen._binary import find_binary

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the jobs rely on Linux's loopback")

CHECKOUT = Path(os.environ.get("REGIMEN_CHECKOUT") or Path(__file__).parents[2])


@pytest.fixture(autouse=True)
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    example = CHECKOUT / "examples" / "lightning"
    monkeypatch.chdir(
        shutil.copytree(example, tmp_path / "project", ignore=shutil.ignore_patterns("outputs"))
    )
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def python(*command: str) -> str:
    return subprocess.check_output([sys.executable, *command], text=True, timeout=SECONDS_TO_HANG)


def on_two_ranks(launcher: str, *arguments: str) -> str:
    if launcher == "lightning":
        return python("train.py", *arguments)
    status, output = torchrun(2, "train.py", *arguments)
    assert status == 0
    return str(output)


def results(output: str) -> list[tuple[int, float, float]]:
    """Returns the last step, the slope and the intercept of each job."""
    found = re.findall(r"step (\d+): y = (\S+) x \+ (\S+)", output)
    return [(int(step), float(slope), float(intercept)) for step, slope, intercept in found]


def jobs() -> list[Path]:
    return sorted(Path("outputs").iterdir())


def checkpoint(folder: Path) -> Any:
    return torch.load(folder / "checkpoints" / "last.ckpt")


def logged_steps(folder: Path, launch: int) -> list[int]:
    lines = (folder / "csv" / f"version_{launch}" / "metrics.csv").read_text().splitlines()
    return [int(row["step"]) for row in csv.DictReader(lines) if row["train_loss"]]


@pytest.mark.parametrize("launcher", ["torchrun", "lightning"])
def test_two_ranks_share_one_folder_and_resume_in_it(launcher: str) -> None:
    [(step, *_)] = results(on_two_ranks(launcher, "trainer=ddp", "+trainer.max_steps=16"))
    assert step == 16
    [folder] = jobs()
    assert [file.name for file in folder.glob("launch*")] == ["launch.json"]
    # A step has two batches, so only on two ranks does a rank take one batch a step.
    assert checkpoint(folder)["loops"]["fit_loop"]["epoch_loop.batch_progress"]["total"]["processed"] == 16

    [result] = results(on_two_ranks(launcher, "--output", str(folder), "~trainer.max_steps"))
    assert result == pytest.approx((51, 3, 1), abs=0.01)
    assert jobs() == [folder]
    assert sorted(file.name for file in folder.glob("launch*")) == ["launch-2.json", "launch.json"]
    assert tomllib.loads((folder / "config-2.toml").read_text())["trainer"]["devices"] == 2
    assert logged_steps(folder, 0) == [4, 9, 14]
    assert logged_steps(folder, 1) == list(range(19, 51, 5))


def test_the_record_runs_again_without_the_configs() -> None:
    [first] = results(python("train.py", "experiment=noisy_mlp", "seed=3", "run.epochs=2"))
    assert first[0] == 66  # The noisy data has 65 batches.
    [folder] = jobs()
    assert checkpoint(folder)["optimizer_states"][0]["param_groups"][0]["betas"] == (0.9, 0.999)

    shutil.rmtree("configs")
    assert results(python("train.py", "--config", str(folder / "config.toml"))) == [first]
    [again] = set(jobs()) - {folder}
    assert logged_steps(again, 0) == logged_steps(folder, 0)
    assert len({json.loads((job / "launch.json").read_text())["fingerprint"] for job in jobs()}) == 1


def test_a_grid_trains_each_model_in_its_own_folder() -> None:
    output = python("train.py", "-m", "model=linear,mlp", "experiment=debug")
    assert [step for step, *_ in results(output)] == [17, 17]
    assert output.count("step 4: train_loss=") == 2
    [sweep] = jobs()
    shapes = {
        trial.name: list(checkpoint(trial)["state_dict"]["layers.0.weight"].shape)
        for trial in sweep.iterdir()
    }
    assert shapes == {"trial-0": [1, 1], "trial-1": [16, 1]}


def test_lint_passes_the_project_and_finds_a_typo_in_a_part() -> None:
    def lint() -> tuple[int, str]:
        done = subprocess.run(
            [find_binary(), "lint", "--strict"], capture_output=True, text=True, check=False
        )
        return done.returncode, done.stdout + done.stderr

    assert lint() == (0, "")
    part = Path("configs/model/optimizer/adamw.toml")
    part.write_text(part.read_text().replace("weight_decay", "weight_dekay"))
    status, report = lint()
    assert status == 1
    assert "did you mean weight_decay?" in report


def test_the_declarations_are_those_of_the_code() -> None:
    kept = tomllib.loads(Path("components.toml").read_text())
    current = tomllib.loads(python("-m", "regimen", "declare", "components"))
    # The optimizers change with the version of torch.
    assert {"SGD", "AdamW"} <= kept.pop("optimizers").keys() & current.pop("optimizers").keys()
    assert kept == current
