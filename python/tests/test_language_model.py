"""The example in examples/language_model."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")

CHECKOUT = Path(os.environ.get("REGIMEN_CHECKOUT", Path(__file__).resolve().parents[2]))
EXAMPLE = CHECKOUT / "examples" / "language_model"


def train(checkpoint, *arguments):
    command = [sys.executable, EXAMPLE / "train.py", "--checkpoint", checkpoint, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_run_that_is_stopped_in_its_ramp_ends_with_the_weights_of_one_that_was_not(tmp_path):
    whole = train(tmp_path / "whole.pt")
    assert whole.returncode == 0, whole.stderr
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", whole.stdout)]
    assert losses[-1] < losses[0] - 0.4
    assert re.findall(r"batch of (\d+)", whole.stdout)[:4] == ["8", "16", "24", "32"]

    train(tmp_path / "stopped.pt", "--stop-after", "15")
    resumed = train(tmp_path / "stopped.pt")
    assert resumed.stdout.splitlines() == ["resumed after step 15", *whole.stdout.splitlines()[1:]]
    expected = torch.load(tmp_path / "whole.pt")
    actual = torch.load(tmp_path / "stopped.pt")
    torch.testing.assert_close(actual["model"], expected["model"], rtol=0, atol=0)
    assert actual["regimen"] == expected["regimen"]
