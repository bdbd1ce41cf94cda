"""YAML from Python, and the example that checks the YAML of transformers' Trainer."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

import regimen

EXAMPLE = Path(__file__).parents[2] / "examples" / "plain" / "transformers"


def command(*arguments: str, cwd: Path) -> str:
    return subprocess.run(
        [sys.executable, "-m", "regimen", *arguments], cwd=cwd, capture_output=True, text=True, check=False
    ).stdout


def test_load_reads_yaml(tmp_path: Path) -> None:
    (tmp_path / "run.yaml").write_text("rate: 1e-4\nout: ${HOME}\nseed:\n")
    with regimen.load(tmp_path / "run.yaml", overrides=["seed=1"]) as config:
        assert config.values == {"rate": 1e-4, "out": "${HOME}", "seed": 1}


@pytest.mark.parametrize(
    ("style", "kwargs"),
    [
        ("linear", {}),
        ("cosine", {}),
        ("cosine_with_restarts", {"num_cycles": 3}),
        ("cosine_with_min_lr", {"min_lr": 1e-5}),
        ("cosine_with_min_lr", {"min_lr_rate": 0.1}),
        ("polynomial", {"power": 2}),
        ("constant", {}),
        ("constant_with_warmup", {}),
        ("inverse_sqrt", {}),
        ("inverse_sqrt", {"timescale": 50}),
        ("warmup_stable_decay", {"num_decay_steps": 20, "min_lr_ratio": 0.1}),
        ("warmup_stable_decay", {"num_decay_steps": 20, "num_stable_steps": 30, "decay_type": "1-sqrt"}),
    ],
)
def test_the_overlay_gives_the_rates_of_transformers(
    tmp_path: Path, style: str, kwargs: dict[str, Any]
) -> None:
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    keys = {"learning_rate": 2e-4, "max_steps": 100, "warmup_steps": 0.1, "lr_scheduler_type": style}
    (tmp_path / "run.yaml").write_text(json.dumps(keys | {"lr_scheduler_kwargs": kwargs}))
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=2e-4)
    factor = transformers.get_scheduler(style, optimizer, 10, 100, kwargs).lr_lambdas[0]

    table = command(
        "eval", "run.yaml", "lr", "--format=csv", "--at", ",".join(map(str, range(100))), cwd=tmp_path
    )
    rates = [float(row["lr"]) for row in csv.DictReader(table.splitlines())]
    assert rates == pytest.approx([2e-4 * factor(step) for step in range(100)])


def test_the_schema_follows_the_installed_class(tmp_path: Path) -> None:
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "example.yaml").write_text("learning_rate: 1e-4\nfresh: 1\npacking: true\n")

    def refused_after(fields: str, *classes: str) -> list[str]:
        source = f"import dataclasses\n__version__ = '0'\nTrainingArguments = dataclasses.make_dataclass('T', {fields!r}.split())"
        source += "\nclass optimization: TYPE_TO_SCHEDULER_FUNCTION = {}"
        (tmp_path / "transformers.py").write_text(source)
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        subprocess.run([sys.executable, tmp_path / "write_schema.py", *classes], env=environment, check=True)
        return [
            line.split()[2]
            for line in command("lint", cwd=tmp_path).splitlines()
            if line.startswith("example")
        ]

    assert refused_after("learning_rate fresh") == []
    assert refused_after("learning_rate") == ["fresh"]
    assert refused_after("learning_rate fresh", "transformers:TrainingArguments") == ["packing"]
