"""Fits a linear model to padded sequences, on 1, 2, 3 or 6 ranks, and resumes in mid-epoch.

torchrun --nproc-per-node 3 train.py --checkpoint run.pt --stop-after 12
torchrun --nproc-per-node 2 train.py --checkpoint run.pt
"""

import argparse
from pathlib import Path

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torch.nn.utils.rnn import pad_sequence

import regimen
import regimen.torch

WEIGHTS = torch.tensor([2.0, -3.0, 0.5, 1.0])


def make_dataset(manifest: Path) -> list[torch.Tensor]:
    """Returns random frames for each sample, as many as the manifest says."""
    return [torch.randn(int(line), len(WEIGHTS)) for line in manifest.read_text().split()]


def collate(samples: list[torch.Tensor]) -> torch.Tensor:
    return pad_sequence(samples, batch_first=True)


def train(config: regimen.Config, checkpoint: Path, stop_after: int | None) -> None:
    torch.manual_seed(0)
    dataset = make_dataset(Path(config.values["data"]["train"]["path"]))
    model = DistributedDataParallel(torch.nn.Linear(len(WEIGHTS), 1, bias=False))
    optimizer = torch.optim.SGD(model.parameters())
    scheduler = regimen.torch.LRScheduler(optimizer, config.build("optimizer.learn_rate"))
    loader = regimen.torch.DataLoader(dataset, config.build("run"), collate_fn=collate)
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        config.load_state_dict(saved["regimen"])

    for epoch in loader.epochs():
        for batches in loader.steps():
            for frames in batches:
                loss = (model(frames).squeeze(-1) - frames @ WEIGHTS).square().mean()
                (loss / len(batches)).backward()
            optimizer.step()
            optimizer.zero_grad()
            scheduler.step()
            if dist.get_rank() == 0:
                print(f"epoch {epoch}, step {scheduler.last_epoch}: loss {loss.item():.4f}")
                save({"model": model.state_dict(), "regimen": config.state_dict()}, checkpoint)
            if scheduler.last_epoch == stop_after:
                return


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
