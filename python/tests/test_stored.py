"""What users have stored with a release opens, and goes on as it did then.

The files in fixtures/stored stand for users' checkpoints. If a test here fails, the code must change and not
the files. Each JSON file has what was saved and, under `rest`, what the run that saved it was given next.
"""

import dataclasses
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import regimen
from regimen._binary import find_binary

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

STORED = Path(__file__).with_name("fixtures") / "stored"
DATA = ["sampler", "mixture"]


def read(name):
    return json.loads((STORED / f"{name}.json").read_text())


def comparable(records, data):
    """Sorts the samples of each step of a mixture, which the files have in the order of the stream."""
    if data != "mixture":
        return records
    steps = {}
    for number, record in enumerate(records):
        samples = record["samples"] if "samples" in record else itertools.chain(*record["batches"])
        steps.setdefault(record.get("step", number), []).extend(samples)
    rest = [{**record, "samples": None, "batches": None} for record in records]
    return rest, [sorted(samples) for samples in steps.values()]


class Loop:
    """A plain loop of torch, whose score never improves."""

    def __init__(self, data):
        torch = pytest.importorskip("torch")
        from regimen.torch import DataLoader, LRScheduler

        self.config = regimen.load(STORED / "torch/run.toml")
        self.optimizer = torch.optim.SGD([torch.zeros(1)])
        self.scheduler = LRScheduler(self.optimizer, self.config.build("lr"))
        dataset = {"web": range(200), "code": range(1000, 1100)} if data == "mixture" else range(48)
        self.loader = DataLoader(dataset, self.config.build(data))

    def train(self, count):
        steps = []
        for batches in itertools.islice(self.loader.steps(), count):
            rate = self.optimizer.param_groups[0]["lr"]
            steps.append({"rate": rate, "batches": [batch.tolist() for batch in batches]})
            self.optimizer.step()
            self.scheduler.step()
            self.scheduler.observe(1.0)
        return steps


@pytest.mark.parametrize("data", DATA)
def test_the_state_of_a_config_with_a_scheduler_and_a_loader(data):
    stored = read(f"torch/{data}")
    loop = Loop(data)
    loop.config.load_state_dict(stored["config"])
    assert comparable(loop.train(4), data) == comparable(stored["rest"], data)


@pytest.mark.parametrize("data", DATA)
def test_the_states_of_a_scheduler_and_a_loader(data):
    stored = read(f"torch/{data}")
    loop = Loop(data)
    loop.scheduler.load_state_dict(stored["scheduler"])
    loop.loader.load_state_dict(stored["loader"])
    assert comparable(loop.train(4), data) == comparable(stored["rest"], data)


def resume_lightning(folder, stored):
    pytest.importorskip("lightning")
    import lightning_job
    import torch

    shutil.copy(STORED / "lightning/run.toml", folder)
    # JSON holds all of the checkpoint but the model's one weight.
    torch.save({**stored["checkpoint"], "state_dict": {"weight": torch.zeros(1)}}, folder / "stored.ckpt")
    return lightning_job.fit(folder, resume="stored", **stored["options"])


@pytest.mark.parametrize("name", ["sampler", "sampler_at_epochs_end", "mixture"])
def test_a_checkpoint_of_lightning(tmp_path, name):
    stored = read(f"lightning/{name}")
    assert comparable(resume_lightning(tmp_path, stored), name) == comparable(stored["rest"], name)


def test_lightnings_position_may_gain_members(tmp_path):
    stored = read("lightning/sampler")
    envelope = stored["checkpoint"]["regimen_lightning"]
    state = json.loads(envelope["state"])
    state["position"]["later"] = True
    envelope["state"] = json.dumps(state)
    assert resume_lightning(tmp_path, stored) == stored["rest"]


@pytest.mark.parametrize("data", DATA)
def test_a_checkpoint_of_the_hugging_face_trainer(tmp_path, data):
    pytest.importorskip("transformers")
    pytest.importorskip("accelerate")
    import torch
    import transformers_jobs

    stored = read(f"trainer/{data}")
    shutil.copy(STORED / "trainer/run.toml", tmp_path)
    # The Trainer's own files come from a new job. The two that hold regimen's state are the stored ones.
    transformers_jobs.train(tmp_path, "job", data, stop=7, **stored["options"])
    checkpoint = tmp_path / "job/checkpoint-7"
    (checkpoint / "regimen.json").write_text(json.dumps(stored["regimen.json"]))
    torch.save(stored["scheduler.pt"], checkpoint / "scheduler.pt")
    resumed = transformers_jobs.train(tmp_path, "job", data, resume=checkpoint, **stored["options"])
    assert comparable(resumed["steps"], data) == comparable(stored["rest"], data)


def test_the_fingerprint_and_the_declarations_of_python_components():
    def output_of(*command):
        environment = {**os.environ, "PYTHONPATH": str(Path(regimen.__file__).parents[1])}
        return subprocess.check_output(command, cwd=STORED / "components", env=environment, text=True)

    stored = (STORED / "components/fingerprint.txt").read_text()
    # Another process keeps these components out of this one's registries.
    program = "import regimen, stored_parts; print(regimen.load('run.toml').fingerprint())"
    assert output_of(sys.executable, "-B", "-c", program) == stored
    assert output_of(find_binary(), "fingerprint", "run.toml", "--components", "components.toml") == stored


@dataclasses.dataclass
class Model:
    width: int
    vocab: Path


@pytest.mark.parametrize("more", [None, [], ["seed=4"]], ids=["bare", "requeued", "changed"])
def test_the_folder_of_a_job(tmp_path, monkeypatch, more):
    stored = read("job_folder/launch")
    shutil.copytree(STORED / "job_folder", tmp_path / "job")
    monkeypatch.chdir(tmp_path)
    train = regimen.main("absent.toml")(lambda config: config)
    config = train(["--output", "job"] if more is None else stored["arguments"] + more)
    assert config["log"] == f"{tmp_path}/job/seed-{4 if more else 3}.txt"
    assert config.read(Model, "model") == Model(512, Path("/tmp/project/configs/model/vocab.txt"))
    assert config.replace(["seed=3"]).fingerprint() == stored["fingerprint"]
    added = {*os.listdir("job")} - {"config.toml", "launch.json"}
    assert added == {"launch-2.json", *(["config-2.toml"] if more else [])}
    with pytest.raises(ValueError, match="would choose again"):
        train(["--output", "job", "model=small"])


SIZES = [1 + index * 7 % 11 for index in range(100)]


def sampled_job(overrides=()):
    """Returns a config and a function that trains by it, with a second group that was added in mid-run."""
    torch = pytest.importorskip("torch")
    from regimen.torch import DataLoader, LRScheduler

    config = regimen.load(STORED / "jobs/run.toml", overrides, sizes={"run.data": SIZES})
    optimizer = torch.optim.SGD([torch.zeros(1)])
    scheduler = LRScheduler(optimizer, config.build("lr"))
    loader = DataLoader(range(100), config.build("run"), collate_fn=list)

    def train(count):
        steps = []
        for batches in itertools.islice(loader.steps(), count):
            if scheduler.last_epoch >= 2 and len(optimizer.param_groups) == 1:
                optimizer.add_param_group({"params": [torch.zeros(1)], "lr": 0.01})
            steps.append({"rates": [group["lr"] for group in optimizer.param_groups], "batches": batches})
            optimizer.step()
            scheduler.step()
        return steps

    return config, train


def test_the_state_of_a_sampled_run_with_its_past_and_an_added_group():
    stored = read("jobs/sampled")
    config, train = sampled_job()
    config.load_state_dict(stored["config"])
    assert train(4) == stored["rest"]
    with pytest.raises(regimen.StateError, match="was taken at the rate"):
        sampled_job(["lr.max_rate=0.2"])[0].load_state_dict(stored["config"])


def test_the_state_of_a_budget_that_had_no_sizes():
    pytest.importorskip("torch")
    from regimen.torch import DataLoader

    stored = read("jobs/without_sizes")
    config = regimen.load(STORED / "jobs/run.toml", sizes={"run.data": SIZES})
    config.load_state_dict(stored["config"], rebatch=True)
    rest = DataLoader(range(100), config.build("sampler"), collate_fn=list)
    assert sorted(itertools.chain(stored["seen"], *rest)) == list(range(100))
