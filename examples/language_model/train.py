"""Train a tiny language model on a mixture of two sources, and resume from the checkpoint if there is one."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import torch

import regimen
import regimen.torch

VOCABULARY = 128  # A token is an ASCII character.

models = regimen.Registry("models")
optimizers = regimen.Registry("optimizers")


@models.register("gru.v1")
class Model(torch.nn.Module):
    """A recurrent network that predicts the next character."""

    def __init__(self, width: int, layers: int = 1) -> None:
        super().__init__()
        self.embed = torch.nn.Embedding(VOCABULARY, width)
        self.recur = torch.nn.GRU(width, width, layers, batch_first=True)
        self.predict = torch.nn.Linear(width, VOCABULARY)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """Return the loss on a batch of sequences."""
        hidden, _ = self.recur(self.embed(tokens[:, :-1]))
        return torch.nn.functional.cross_entropy(self.predict(hidden).mT, tokens[:, 1:])


@optimizers.register("adamw.v1", given=["params"])
def adamw(
    params: Iterable[torch.Tensor], weight_decay: float = 0.1, betas: tuple[float, float] = (0.9, 0.95)
) -> torch.optim.Optimizer:
    """AdamW. It takes no rate, since the scheduler sets that."""
    return torch.optim.AdamW(params, weight_decay=weight_decay, betas=betas)


def make_datasets(seq_length: int) -> dict[str, torch.Tensor]:
    """Make up two sources of text. A real run would open its tokenized files here."""
    texts = {
        "counting": [" ".join(str(start + n) for n in range(seq_length + 1)) for start in range(2000)],
        "sums": [f"{n // 40}+{n % 40}={n // 40 + n % 40} " * seq_length for n in range(1000)],
    }
    # A sample has one token more than the run counts, which is the target of the last one.
    return {
        name: torch.tensor([list(text.encode()[: seq_length + 1]) for text in samples])
        for name, samples in texts.items()
    }


def train(config: regimen.Config, path: Path, stop_after: int | None) -> None:
    """Train until the run ends, or until `stop_after` of its steps are done."""
    torch.manual_seed(0)
    run = config.build("run")
    datasets = make_datasets(config.values["run"]["seq_length"])
    model = config.build("model")
    optimizer = config.build("optimizer", params=model.parameters())
    scheduler = regimen.torch.LRScheduler(optimizer, config.build("lr"))
    loader = regimen.torch.DataLoader(datasets, config.build("data"))

    parts = {"model": model, "optimizer": optimizer, "regimen": config}
    if path.exists():
        checkpoint = torch.load(path)
        for name, part in parts.items():
            part.load_state_dict(checkpoint[name])
        print(f"resumed after step {scheduler.last_epoch}")

    for microbatches in loader.steps():
        loss = 0.0
        for batch in microbatches:
            share = model(batch) / len(microbatches)
            share.backward()
            loss += share.item()
        optimizer.step()
        optimizer.zero_grad()
        scheduler.step()

        done = scheduler.last_epoch  # This is torch's name for the number of steps taken.
        is_last = done in (run.steps, stop_after)
        if done % 10 == 0 or is_last:
            samples = sum(len(batch) for batch in microbatches)
            print(f"step {done}: {run.tokens_at(done):,} tokens, batch of {samples}, loss {loss:.1f}")
            # A job that is killed while it writes must not spoil the last checkpoint.
            unfinished = path.with_name(path.name + ".part")
            torch.save({name: part.state_dict() for name, part in parts.items()}, unfinished)
            unfinished.replace(path)
        if is_last:
            break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", help="changes to run.toml, such as model.width=64")
    parser.add_argument("--checkpoint", type=Path, default=Path("checkpoint.pt"))
    parser.add_argument("--stop-after", type=int, metavar="STEPS", help="stop early, as a time limit would")
    arguments = parser.parse_args()
    try:
        config = regimen.load(Path(__file__).with_name("run.toml"), arguments.overrides)
    except regimen.ConfigError as error:
        raise SystemExit(str(error)) from None
    train(config, arguments.checkpoint, arguments.stop_after)


if __name__ == "__main__":
    main()
