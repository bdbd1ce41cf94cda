"""Fits a linear model to padded sequences, on any number of ranks, and resumes in mid-epoch.

torchrun --nproc-per-node 3 train.py --checkpoint run.pt --stop-after 12
torchrun --nproc-per-node 2 train.py --checkpoint run.pt
"""

import argparse
import json
from pathlib import Path

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torch.nn.utils.rnn import pad_sequence

import regimen
import regimen.torch

WEIGHTS = torch.tensor([2.0, -3.0, 0.5, 1.0])

Sample = tuple[int, torch.Tensor]


def make_dataset(manifest: Path) -> list[Sample]:
    """Returns each sample's index with random frames, as many as the manifest says."""
    lengths = [int(line) for line in manifest.read_text().split()]
    return [(index, torch.randn(length, len(WEIGHTS))) for index, length in enumerate(lengths)]


def collate(samples: list[Sample]) -> tuple[list[int], torch.Tensor]:
    return [index for index, _ in samples], pad_sequence([x for _, x in samples], batch_first=True)


def train(config: regimen.Config, checkpoint: Path, stop_after: int | None) -> None:
    torch.manual_seed(0)
    dataset = make_dataset(Path(config.values["data"]["train"]["path"]))
    model = DistributedDataParallel(torch.nn.Linear(len(WEIGHTS), 1, bias=False))
    optimizer = torch.optim.SGD(model.parameters())
    scheduler = regimen.torch.LRScheduler(optimizer, config.build("optimizer.learn_rate"))
    loader = regimen.torch.DataLoader(
        dataset, config.build("data.sampler"), sizes=config.build("data.train"), collate_fn=collate
    )
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        config.load_state_dict(saved["regimen"])

    while loader.epoch < config.values["training"]["epochs"]:
        for indices, frames in loader:
            loss = (model(frames).squeeze(-1) - frames @ WEIGHTS).square().mean()
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            report(
                step=scheduler.last_epoch, rate=scheduler.get_last_lr()[0], loss=loss.item(), batch=indices
            )
            scheduler.step()
            if dist.get_rank() == 0:
                save({"model": model.state_dict(), "regimen": config.state_dict()}, checkpoint)
            if scheduler.last_epoch == stop_after:
                return


def report(**record: object) -> None:
    # One write for each line, so that those of the ranks do not mix.
    print(json.dumps({"rank": dist.get_rank(), **record}) + "\n", end="", flush=True)


def save(state: dict[str, object], checkpoint: Path) -> None:
    """Replaces the checkpoint at once, so that a crash cannot leave half of one."""
    draft = checkpoint.with_suffix(".new")
    torch.save(state, draft)
    draft.replace(checkpoint)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=Path(__file__).with_name("run.toml"))
    parser.add_argument("--checkpoint", type=Path, required=True)
    parser.add_argument("--stop-after", type=int, help="stop after so many steps")
    args = parser.parse_args()
    dist.init_process_group("gloo")
    train(regimen.load(args.config), args.checkpoint, args.stop_after)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
