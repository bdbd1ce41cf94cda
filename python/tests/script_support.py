"""A small project with a training script, for the tests of regimen.main."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import regimen

SECONDS_TO_HANG = 120

FILES = {
    "configs/train.toml": """\
seed = 1 # The seed of the weights.
log = "${job:output}/seed-${seed}.txt"
trial = "${job:trial}"
note = "plain"
model.depth = 4

["@groups"]
model = "small"
experiment = []
""",
    "configs/model/small.toml": "width = 64\n",
    "configs/model/large.toml": "width = 512\n",
    "configs/experiment/big.toml": '"@root" = true\n"@groups".model = "large"\nmodel.depth = 8\n',
    "configs/sweep.toml": """\
"@extends" = "train.toml"
sweep = { "@sweeps" = "grid.v1", axes.seed = [5, 6] }
""",
    "debug.toml": "seed = 99\n",
    "train.py": '''\
import json
import os
import signal
import subprocess
import sys

import regimen


@regimen.main("configs/train.toml")
def train(config):
    """Trains on 100% of the data."""
    if config["seed"] == 13:
        raise RuntimeError("unlucky")
    if config["note"] == "edit":
        with open("configs/model/small.toml", "w") as file:
            file.write("width = 1")
    if config["note"] == "wait":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    seen = config.values | {"output": str(config.output), "pid": os.getpid(), "cwd": os.getcwd()}
    os.write(1, (json.dumps(seen) + "\\n").encode())
    if config["note"] == "wait":
        signal.sigwait([signal.SIGTERM])
        (config.output / "checkpoint").touch()
    if config["note"] == "ranks" and "LOCAL_RANK" not in os.environ:  # As Lightning starts its other ranks.
        rank = {"LOCAL_RANK": "1", "WORLD_SIZE": "2"}
        subprocess.run([sys.executable, *sys.argv], env=os.environ | rank, check=True)
    return seen


if __name__ == "__main__":
    train()
''',
}

_OF_LAUNCHERS = re.compile(r"(SLURM|TORCHELASTIC|OMPI|PMI)_.*|(\w+_)?(RANK|WORLD_SIZE)|REGIMEN_LAUNCH")


def enter_project(folder, monkeypatch):
    """Makes the project the working directory, with no sign of a launcher that may have started the tests."""
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PYTHONPATH", str(Path(regimen.__file__).resolve().parents[1]))
    for name in list(filter(_OF_LAUNCHERS.fullmatch, os.environ)):
        monkeypatch.delenv(name)
    write(FILES)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def start(*arguments, script="train.py", **variables):
    return subprocess.Popen(
        [sys.executable, script, *arguments],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """Returns the status, what the function saw in each of its calls, and the standard error."""
    try:
        output, errors = process.communicate(timeout=SECONDS_TO_HANG)
    finally:
        process.kill()
    return process.returncode, [json.loads(line) for line in output.splitlines()], errors


def run(*arguments, **options):
    """Runs the script, which must succeed, and returns what the function saw in each of its calls."""
    status, calls, errors = finish(start(*arguments, **options))
    assert status == 0, errors
    return calls


def names(folder):
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
