"""The JSON Schemas in the checkout are what `declare` prints for their classes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import regimen

CHECKOUT = Path(os.environ.get("REGIMEN_CHECKOUT", Path(__file__).resolve().parents[2]))


def declare(folder, reference):
    # The child starts in another folder, where a relative PYTHONPATH would not lead to this regimen.
    environment = os.environ | {"PYTHONPATH": str(Path(regimen.__file__).resolve().parents[1])}
    command = [sys.executable, "-B", "-m", "regimen", "declare", reference]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def test_the_schema_of_the_plain_example_is_current():
    folder = CHECKOUT / "examples" / "plain"
    assert declare(folder, "job:Job") == (folder / "job.schema.json").read_text()


def test_the_workspace_is_tested_on_a_current_schema_of_dataclasses():
    pytest.importorskip("pydantic")
    folder = CHECKOUT / "internal" / "workspace" / "plainschema" / "testdata"
    assert declare(folder, "models:Record") == (folder / "dataclass.json").read_text()
