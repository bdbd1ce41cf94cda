"""Fits a linear model to two corpora of speech, which are blended by their seconds. It resumes on 1 or 2 ranks.

torchrun --nproc-per-node 2 train.py --output job
"""

import json
from pathlib import Path

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

import regimen
import regimen.torch

WEIGHTS = torch.tensor([2.0, -3.0, 0.5, 1.0])
FRAMES_IN_SECOND = 10


def read_corpus(manifest: str) -> list[torch.Tensor]:
    """Returns random frames in place of each utterance's audio."""
    seconds = [json.loads(line)["duration"] for line in Path(manifest).read_text().splitlines()]
    return [torch.randn(round(each * FRAMES_IN_SECOND), len(WEIGHTS)) for each in seconds]


@regimen.main("run.toml")
def train(config: regimen.Config) -> None:
    torch.manual_seed(0)
    corpora = {
        name: read_corpus(source["data"]["paths"][0]) for name, source in config["data.sources"].items()
    }
    model = DistributedDataParallel(torch.nn.Linear(len(WEIGHTS), 1, bias=False))
    optimizer = torch.optim.SGD(model.parameters())
    scheduler = regimen.torch.LRScheduler(optimizer, config.build("lr"))
    loader = regimen.torch.DataLoader(corpora, config.build("run"), collate_fn=torch.cat)
    checkpoint, draft = config.output / "last.pt", config.output / "draft.pt"
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        config.load_state_dict(saved["regimen"])

    for batches in loader.steps():  # A blend has no epochs, so this is the whole run.
        for frames in batches:
            loss = (model(frames).squeeze(-1) - frames @ WEIGHTS).square().mean()
            (loss / len(batches)).backward()
        optimizer.step()
        optimizer.zero_grad()
        scheduler.step()
        if dist.get_rank() == 0:
            print(f"step {scheduler.last_epoch}: loss {loss.item():.4f}")
            torch.save({"model": model.state_dict(), "regimen": config.state_dict()}, draft)
            draft.replace(checkpoint)  # A crash cannot leave half of one.


if __name__ == "__main__":
    dist.init_process_group("gloo")
    train()
    dist.destroy_process_group()
