"""Trials of sweeps, and the launchers of examples/experiments."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import regimen
from regimen._binary import find_binary

CHECKOUT = Path(os.environ.get("REGIMEN_CHECKOUT", Path(__file__).resolve().parents[2]))
EXAMPLE = CHECKOUT / "examples" / "experiments"
RATES = EXAMPLE / "rates.toml"

needs_a_shell = pytest.mark.skipif(os.name != "posix", reason="the launchers are for a POSIX shell")


def test_each_trial_is_the_one_that_the_command_lists():
    listed = json.loads(subprocess.check_output([find_binary(), "sweep", RATES, "--format", "json"]))
    assert len(listed) == 6
    for trial in listed:
        with regimen.load(RATES, trial=trial["trial"]) as config:
            assert config.fingerprint() == trial["fingerprint"]
            assert config.values["optimizer"]["peak_rate"] == trial["values"]["optimizer.peak_rate"]
            assert "sweep" not in config.values


def test_replace_and_pickling_keep_the_trial():
    with regimen.load(RATES, trial=5) as config:
        for copy in config.replace({"seed": 7}), pickle.loads(pickle.dumps(config)):
            with copy:
                assert copy.values["name"] == "small-lr0.001-wd0.1"
        with pytest.raises(regimen.ConfigError, match=r"optimizer\.peak_rate"):
            config.replace({"optimizer.peak_rate": 1.0})


@pytest.mark.parametrize(
    ("file", "trial", "error", "message"),
    [
        ("rates.toml", None, ValueError, "trial=N"),
        ("rates.toml", 6, ValueError, "trial 6"),
        ("rates.toml", -1, ValueError, "count from 0"),
        ("rates.toml", 2**63, ValueError, "no sweep has"),
        ("rates.toml", "1", TypeError, "integer"),
        ("rates.toml", True, TypeError, "integer"),
        ("small.toml", 0, ValueError, "sweep"),
    ],
)
def test_a_wrong_trial_is_refused(file, trial, error, message):
    with pytest.raises(error, match=message):
        regimen.load(EXAMPLE / file, trial=trial)


@pytest.fixture
def shell(tmp_path):
    """Return a function that runs a line in a copy of the example, with this Python and this binary."""
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "regimen").symlink_to(find_binary())
    env = {
        **os.environ,
        "PATH": os.pathsep.join(
            [str(tmp_path / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
        ),
        "PYTHONPATH": str(Path(regimen.__file__).resolve().parents[1]),
        "RUNS": "runs",
    }
    return lambda line: subprocess.check_output(["sh", "-c", line], cwd=tmp_path, env=env, text=True)


def losses(folder):
    return {file.parent.name: float(file.read_text()) for file in folder.glob("runs/*/loss.txt")}


@needs_a_shell
def test_xargs_runs_every_trial_and_an_array_task_runs_its_own(shell, tmp_path):
    shell("SLURM_ARRAY_TASK_ID=3 sh array.sbatch rates.toml")
    of_the_task = losses(tmp_path)
    assert list(of_the_task) == ["small-lr0.0006-wd0.1"]
    shutil.rmtree(tmp_path / "runs")

    (line,) = re.findall(r"^\$ (.*xargs -P.*)$", (EXAMPLE / "README.md").read_text(), re.MULTILINE)
    shell(line)
    assert len(set(losses(tmp_path).values())) == 6
    assert of_the_task.items() <= losses(tmp_path).items()


@needs_a_shell
def test_the_best_trial_of_optuna_can_be_run_again_from_its_overrides(shell):
    pytest.importorskip("optuna")
    *overrides, loss, fingerprint = shell("python search.py small.toml --trials 12").splitlines()
    assert len(overrides) == 2
    assert float(loss.split()[1]) < 0.01
    with regimen.load(EXAMPLE / "small.toml", overrides) as config:
        assert fingerprint == f"fingerprint {config.fingerprint()}"
