"""Each example really trains, is killed, and goes on with another number of ranks."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("torch")

from loader_support import torchrun

import regimen
from regimen._binary import find_binary

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="the jobs rely on Linux's signals and loopback"
)

CHECKOUT = Path(os.environ.get("REGIMEN_CHECKOUT") or Path(__file__).parents[2])


def has_learned(name, output):
    if name == "lightning":
        return re.search(r"y = (3\.0|2\.9)\d* x \+ (1\.0|0\.9)", output)
    losses = re.findall(r"\bloss'?:? '?([\d.e-]+)", output)
    return float(losses[-1]) < {"pytorch": 0.01, "blend": 0.01, "transformers": 3.0}[name]


@pytest.mark.parametrize("ranks", [(1, 2), (2, 1)])
@pytest.mark.parametrize(
    ("name", "schedule", "step_to_die_at"),
    [
        ("pytorch", "optimizer.learn_rate", 12),
        ("lightning", "lr", 22),
        ("transformers", "lr", 12),
        ("blend", "lr", 12),
    ],
)
def test_a_killed_example_goes_on_with_other_ranks(
    tmp_path, monkeypatch, name, schedule, step_to_die_at, ranks
):
    if name in ("lightning", "transformers"):
        pytest.importorskip(name)
    monkeypatch.chdir(shutil.copytree(CHECKOUT / "examples" / name, tmp_path / name))

    def train(log, ranks, step_to_die_at):
        arguments = {
            "pytorch": ["--checkpoint=run.pt"],
            "blend": ["--output=job"],
            "lightning": ["--output=job", f"trainer.devices={ranks}"],
        }.get(name, [])
        noted = Path(__file__).with_name("noted_example.py")
        status, output = torchrun(ranks, noted, log, str(step_to_die_at), "train.py", *arguments)
        steps = {}
        for rank in range(ranks):
            for line in map(json.loads, Path(f"{log}-{rank}.jsonl").read_text().splitlines()):
                steps.setdefault((line["step"], line["rate"]), []).extend(line["batches"])
        return status, output, [(*key, sorted(batches)) for key, batches in sorted(steps.items())]

    status, _, killed = train("killed", ranks[0], step_to_die_at)
    assert status != 0
    status, output, resumed = train("resumed", ranks[1], -1)
    assert status == 0
    assert has_learned(name, output), output

    is_given = name == "transformers"
    file = "configs/train.toml" if name == "lightning" else "run.toml"
    config = regimen.load(file, sizes={"run.data": 260} if is_given else None, project=True)
    command = [find_binary(), "batches", file, "run", *(["--count=260"] if is_given else [])]
    batches = list(map(json.loads, subprocess.check_output(command, text=True).splitlines()))
    count = config["run.batches_per_step"]
    planned = [
        (step, config.build(schedule)(step), sorted(batches[step * count : (step + 1) * count]))
        for step in range(config.build("run").steps)
    ]
    first = resumed[0][0]
    assert step_to_die_at - 5 < first <= step_to_die_at
    assert killed[:first] + resumed == planned
