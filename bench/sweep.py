"""Prints the table for listing a sweep, with the binary that REGIMEN names.

It writes its inputs into the working directory. Both sides have a top file, a base, a model and a schedule.
The times are processor time: Hydra takes too long to repeat, so a busy host would slow its one round the most.
"""

import functools
import importlib
import itertools
import json
import os
import resource
import subprocess
import time
from pathlib import Path
from typing import Any

from bench.common import HEADER, print_row, toml, write_in

AXES: dict[str, list[Any]] = {
    "model.width": [128 * n for n in range(1, 11)],
    "optimizer.peak_rate": [n / 10_000 for n in range(1, 11)],
    "seed": list(range(10)),
}
TRIALS = list(itertools.product(*AXES.values()))

BASE = {"seed": 0, "steps": 10_000, "name": "w${model.width}-lr${optimizer.peak_rate}-s${seed}"}
OPTIMIZER = {"peak_rate": 6e-4, "weight_decay": 0.1}
MODEL = {"layers": 12, "width": 768, "dropout": 0.1}
SCHEDULE = {"max_rate": "${optimizer.peak_rate}", "warmup_steps": 200, "total_steps": "${steps}"}


write = functools.partial(write_in, "sweep")


def write_inputs() -> None:
    write("model/small.toml", toml(MODEL))
    write("lr/cosine.toml", toml({"@schedules": "warmup_cosine.v1", **SCHEDULE}))
    parts = '[model]\n"@extends" = "model/small.toml"\n[lr]\n"@extends" = "lr/cosine.toml"\n'
    write("base.toml", f"{toml(BASE)}[optimizer]\n{toml(OPTIMIZER)}{parts}")
    write("top.toml", f'"@extends" = "base.toml"\n[sweep]\n"@sweeps" = "grid.v1"\n[sweep.axes]\n{toml(AXES)}')

    write("model/small.yaml", json.dumps(MODEL))
    write("lr/cosine.yaml", json.dumps({"_target_": "schedules.warmup_cosine", **SCHEDULE}))
    defaults = [{"model": "small"}, {"lr": "cosine"}, "_self_"]
    write("base.yaml", json.dumps({"defaults": defaults, **BASE, "optimizer": OPTIMIZER}))
    write("top.yaml", json.dumps({"defaults": ["base", "_self_"]}))


def seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def our_seconds() -> float:
    command = [os.environ["REGIMEN"], "sweep", "sweep/top.toml", "--format", "json"]
    start = seconds_of_children()
    listed = subprocess.check_output(command)
    seconds = seconds_of_children() - start
    assert [tuple(trial["values"].values()) for trial in json.loads(listed)] == TRIALS
    return seconds


def hydra_seconds() -> float:
    hydra = importlib.import_module("hydra")
    with hydra.initialize_config_dir(str(Path("sweep").resolve()), version_base=None):
        start = time.process_time()
        for values in TRIALS:
            hydra.compose("top", [f"{path}={value}" for path, value in zip(AXES, values, strict=True)])
        return time.process_time() - start


def main() -> None:
    write_inputs()
    before = min(our_seconds() for _ in range(5))
    other = hydra_seconds()
    own = min(before, *(our_seconds() for _ in range(5)))
    print(HEADER)
    print_row(f"List and check {len(TRIALS):,} trials", "Hydra", (own, other), 100)


if __name__ == "__main__":
    main()
