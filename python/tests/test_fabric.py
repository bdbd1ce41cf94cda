"""Loops under the real Lightning Fabric, which wraps the loader and the optimizer."""

import itertools

import pytest

torch = pytest.importorskip("torch")
lightning = pytest.importorskip("lightning")

import regimen
from regimen.torch import DataLoader, LRScheduler

CONFIG = """
sampler = { "@samplers" = "random.v1", batch_size = 3 }
lr = { "@schedules" = "warmup_cosine.v1", max_rate = 1, warmup_steps = 1, total_steps = "${calc: steps(run)}" }
"""
COUNTED = (
    'run = { "@runs" = "run.v1", epochs = 3, epoch_samples = 24, batch_size = 6, micro_batch_size = 3 }\n'
)
RUNS = {
    "run": 'run = { "@runs" = "sampled.v1", data = 24, sampler = "${sampler}", batches_per_step = 2, epochs = 3 }',
    "sampler": COUNTED,
    "mixture": COUNTED + 'mixture = { "@mixtures" = "mixture.v1", run = "${run}", sources.a.samples = 24 }',
}


def train(folder, block, *, way, stop=None, resume=False, accumulate=2):
    """Return the rate and the samples of each step."""
    (folder / "run.toml").write_text(CONFIG + RUNS[block])
    config = regimen.load(folder / "run.toml")
    fabric = lightning.Fabric(accelerator="cpu")
    model = torch.nn.Linear(1, 1)
    model, optimizer = fabric.setup(model, torch.optim.SGD(model.parameters()))
    scheduler = LRScheduler(optimizer, config.build("lr"))
    loader = DataLoader(range(24), config.build(block))
    wrapped = fabric.setup_dataloaders(loader, use_distributed_sampler=False)
    state = {"model": model, "optimizer": optimizer, "config": config}
    if resume:
        fabric.load(folder / "last.ckpt", state)

    def steps():
        for _ in loader.epochs():
            if way == "steps":
                yield from map(fabric.to_device, loader.steps())
            else:
                yield from zip(*[iter(wrapped)] * accumulate)

    taken = []
    for batches in itertools.islice(steps(), stop):
        taken.append((optimizer.param_groups[0]["lr"], torch.cat(batches).tolist()))
        fabric.backward(model(torch.ones(1)).sum())
        optimizer.step()
        scheduler.step()
        fabric.save(folder / "last.ckpt", state)
    return taken


@pytest.mark.parametrize("block", RUNS)
@pytest.mark.parametrize("way", ["steps", "wrapped"])
@pytest.mark.parametrize("stop", [1, 4, 9, 12])
def test_a_resumed_loop_takes_the_steps_of_an_unbroken_one(tmp_path, block, way, stop):
    whole = train(tmp_path, block, way="steps")
    assert len(whole) == 12
    assert train(tmp_path, block, way=way, stop=stop) + train(tmp_path, block, way=way, resume=True) == whole


@pytest.mark.parametrize("block", RUNS)
def test_a_loop_that_leaves_its_run_is_refused(tmp_path, block):
    with pytest.raises(regimen.JobError):
        train(tmp_path, block, way="wrapped", accumulate=1)
