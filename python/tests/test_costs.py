"""A search that makes many configs pays only for those that it keeps."""

import gc
import itertools
import pickle

import pytest

import regimen
from regimen._engine import engine

TEXT = """
sampler = { "@samplers" = "random.v1", batch_size = 2 }
run = { "@runs" = "sampled.v1", data = 64, sampler = "${sampler}", epochs = 1 }
lr = { "@schedules" = "plateau.v2", schedule = 1.0 }
"""


@regimen.Registry("cost_cases").register("holder.v1")
class Holder:
    def __init__(self, rate: regimen.Schedule):
        self.rate = rate


def use_handles(config):
    config.build("lr")(3)
    config.build("run").samples_at(1)
    config.replace({"+holder": {"@cost_cases": "holder.v1", "rate": "${lr}"}}).build("holder").rate(0)


def train_a_little(config):
    torch = pytest.importorskip("torch")
    from regimen.torch import DataLoader, LRScheduler

    scheduler = LRScheduler(torch.optim.SGD([torch.zeros(1)]), config.build("lr"))
    for data in ["run", "sampler"]:
        for _ in itertools.islice(DataLoader(range(64), config.build(data)).steps(), 3):
            scheduler.optimizer.step()
            scheduler.step()
    assert config.state_dict()


def open_configs():
    return sum(map(len, engine._leases.values()))


@pytest.mark.parametrize("use", [use_handles, train_a_little])
def test_a_dropped_config_is_freed_without_the_collector_of_cycles(load, use):
    # The first use of torch imports modules, which may keep the frames that they were imported from.
    use(load(TEXT))
    gc.collect()
    gc.disable()
    try:
        before = open_configs()
        config = load(TEXT)
        use(config)
        rate = config.build("lr")
        del config
        assert (rate(0), open_configs()) == (1.0, before + 1)
        del rate
        assert open_configs() == before
    finally:
        gc.enable()


def test_a_chain_of_replace_does_not_grow(load):
    config = load("seed = 0\nname = 'a'\nwidths = [1]\noptimizer = { rate = 0.1 }")
    sizes = []
    for step in range(100, 130):
        config = config.replace({"seed": step, "widths": [step, 1], "optimizer": {"rate": step + 0.5}})
        config = config.replace([f"name=n{step}"])
        sizes.append(len(pickle.dumps(config)))
    assert sizes[-1] == sizes[3]
    assert config.values == {"seed": 129, "name": "n129", "widths": [129, 1], "optimizer": {"rate": 129.5}}


@pytest.mark.filterwarnings("ignore::regimen.ConfigWarning")
@pytest.mark.parametrize(
    "overrides",
    [
        ["list.1=5", "list.1=6", "~list.0", "list.1=7"],
        ["a=2", 'a="x"', "a=3"],
        ["t={x=1}", "t={y=1}", "t.y=2", "t={y=3}"],
        ["+u=1", "+v=1", "u=2"],
    ],
)
def test_an_override_that_still_matters_is_kept(load, overrides):
    config = load("a = 1\nlist = [1, 2, 3]\nt = { x = 1 }", *overrides)
    assert repr(config.replace([]).values) == repr(config.values)
