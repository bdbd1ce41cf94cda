"""Fits a linear model to padded sequences, on any number of ranks, and resumes mid-epoch.

torchrun --nproc-per-node 3 train.py --checkpoint run.pt --stop-after 12
torchrun --nproc-per-node 2 train.py --checkpoint run.pt
"""

import argparse
import json
from pathlib import Path

import torch
import torch.distributed as dist
from regimen_torch import BatchSampler, Config, Schedule
from torch.nn.parallel import DistributedDataParallel
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

WEIGHTS = (2.0, -3.0, 0.5, 1.0)

Sample = tuple[int, torch.Tensor]


class Sequences:
    """Random frames, as many for each sample as the manifest says."""

    def __init__(self, manifest: Path) -> None:
        self.lengths = [int(line) for line in manifest.read_text().split()]

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> Sample:
        generator = torch.Generator().manual_seed(index)
        return index, torch.randn(self.lengths[index], len(WEIGHTS), generator=generator)


def collate(samples: list[Sample]) -> tuple[list[int], torch.Tensor]:
    return [index for index, _ in samples], pad_sequence([x for _, x in samples], batch_first=True)


def train(config: Config, checkpoint: Path, stop_after: int | None) -> None:
    settings = config.resolve()
    sampler = BatchSampler(config, dist.get_rank(), dist.get_world_size())
    rate = Schedule(config, "optimizer.learn_rate")
    data = Sequences(Path(settings["data"]["train"]["path"]))
    loader = DataLoader(data, batch_sampler=sampler, collate_fn=collate)  # type: ignore[arg-type, var-annotated]

    torch.manual_seed(0)
    model = DistributedDataParallel(torch.nn.Linear(len(WEIGHTS), 1, bias=False))
    optimizer = torch.optim.SGD(model.parameters())
    step = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        sampler.load_state_dict(saved["sampler"])
        step = saved["step"]

    while sampler.epoch < settings["training"]["epochs"]:
        for indices, frames in loader:
            loss = (model(frames).squeeze(-1) - frames @ torch.tensor(WEIGHTS)).square().mean()
            optimizer.zero_grad()
            loss.backward()
            rate.apply(optimizer, step)
            optimizer.step()
            sampler.advance()
            step += 1
            # One write for each line, so that those of the ranks do not mix.
            record = {"step": step, "rank": dist.get_rank(), "loss": loss.item(), "batch": indices}
            print(json.dumps(record) + "\n", end="", flush=True)

            if dist.get_rank() == 0:
                draft = checkpoint.with_suffix(".new")
                state = {"model": model.state_dict(), "sampler": sampler.state_dict(), "step": step}
                torch.save(state, draft)
                draft.replace(checkpoint)
            if step == stop_after:
                return
        sampler.next_epoch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=Path(__file__).with_name("run.toml"))
    parser.add_argument("--checkpoint", type=Path, required=True)
    parser.add_argument("--stop-after", type=int, help="stop at this step, as a crash would")
    args = parser.parse_args()
    dist.init_process_group("gloo")
    train(Config(args.config), args.checkpoint, args.stop_after)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
