"""regimen_torch.py was released for users to copy. Their copies and their checkpoints must go on working.

The fixtures are that file, and a checkpoint that it made with the released binary. Never edit them.
"""

import importlib.util
import json
import sys

import pytest

pytest.importorskip("torch")

from loader_support import FIXTURES, find_binary

import regimen
from regimen.torch import DataLoader

FOLDER = FIXTURES / "released_adapter"
CHECKPOINT = json.loads((FOLDER / "checkpoint.json").read_text())
LENGTHS = [int(line) for line in (FOLDER / "lengths.txt").read_text().split()]


def loader_of(rank=0, overrides=(), sizes=None):
    config = regimen.load(FOLDER / "run.toml", overrides)
    sizes = sizes or config.build("data.train")
    return DataLoader(
        range(600), config.build("data.sampler"), sizes=sizes, rank=rank, world_size=4, collate_fn=list
    )


def test_a_copy_works_with_this_binary(monkeypatch):
    spec = importlib.util.spec_from_file_location("regimen_torch", FOLDER / "regimen_torch.py")
    adapter = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, spec.name, adapter)
    monkeypatch.setenv("REGIMEN", str(find_binary()))
    spec.loader.exec_module(adapter)

    config = adapter.Config(FOLDER / "run.toml")
    assert config.resolve()["training"]["steps"] == 100
    for rank, rest in enumerate(CHECKPOINT["rest_on_4_ranks"]):
        sampler = adapter.BatchSampler(config, rank, 4)
        sampler.load_state_dict(CHECKPOINT["sampler"])
        assert list(sampler) == rest
    rate = adapter.Schedule(config, "optimizer.learn_rate")
    assert [rate(CHECKPOINT["step"] + i) for i in range(5)] == CHECKPOINT["rates_from_step"]


def test_its_checkpoint_loads_into_the_loader():
    for rank, rest in enumerate(CHECKPOINT["rest_on_4_ranks"]):
        loader = loader_of(rank)
        loader.load_state_dict(CHECKPOINT["sampler"])
        assert (loader.epoch, len(loader)) == (1, 12 + 7 + len(rest))
        saved_again = loader.state_dict()
        assert list(loader) == rest
        loader.load_state_dict(saved_again)
        assert list(loader) == rest


@pytest.mark.parametrize("other", [{"sizes": LENGTHS[::-1]}, {"overrides": ["data.sampler.seed=1"]}])
def test_its_checkpoint_is_refused_for_other_data_or_another_sampler(other):
    loader = loader_of(**other)
    with pytest.raises(regimen.StateError, match="of other data, or of another sampler"):
        loader.load_state_dict(CHECKPOINT["sampler"])
    assert loader.epoch == 0


@pytest.mark.parametrize(
    "damage", [{"legs": []}, {"legs": [[3]]}, {"legs": [[3, 9999]]}, {"epoch": -1}, {"digest": 5}]
)
def test_a_damaged_checkpoint_is_refused(damage):
    with pytest.raises(regimen.StateError):
        loader_of().load_state_dict(CHECKPOINT["sampler"] | damage)
