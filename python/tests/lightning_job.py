"""Fits that record what they train on. As a script under torchrun, it runs the fits of a JSON file."""

import json
import sys
from pathlib import Path
from typing import Any

import lightning
import torch

import regimen
import regimen.lightning
import regimen.torch

SAMPLES = 48

CONFIG = """
[run]
"@runs" = "run.v1"
steps = 12
batch_size = 8
micro_batch_size = 2

[mixture]
"@mixtures" = "mixture.v1"
run = "${run}"
sources = { web = { samples = 200, weight = 0.75 }, code = { samples = 100, weight = 0.25 } }

[sampler]
"@samplers" = "random.v1"
batch_size = 2

[growing]
"@samplers" = "random.v1"
batch_size = { "@schedules" = "compounding.v1", start = 2, stop = 8, compound = 1.05 }

[cosine]
"@schedules" = "warmup_cosine.v1"
max_rate = 0.1
warmup_steps = 3
total_steps = 60

[lr]
"@schedules" = "plateau.v2"
schedule = "${cosine}"
factor = 0.5
patience = 0
"""


class Recorder(lightning.LightningModule):
    """Its score is 1 when averaged over the ranks, so each validation but the first halves the rate."""

    def __init__(self, config: regimen.Config, **scheduler_options: Any) -> None:
        super().__init__()
        self.config = config
        self.scheduler_options = scheduler_options
        self.weight = torch.nn.Parameter(torch.zeros(1))
        self.batches: list[dict[str, Any]] = []

    def training_step(self, batch: torch.Tensor) -> torch.Tensor:
        self.batches.append(
            {
                "epoch": self.current_epoch,
                "step": self.global_step,
                "logged_step": self.trainer.fit_loop.epoch_loop._batches_that_stepped,
                "rate": self.trainer.optimizers[0].param_groups[0]["lr"],
                "samples": batch.tolist(),
            }
        )
        return (self.weight * batch).mean()

    def validation_step(self, batch: torch.Tensor) -> None:
        # Alone, rank 0 would see a score that always improves.
        drift = self.global_step * (2 * self.global_rank - (self.trainer.world_size - 1))
        self.log("score", 1.0 + drift, batch_size=1)

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.SGD(self.parameters())
        scheduler = regimen.torch.LRScheduler(optimizer, self.config.build("lr"))
        return [optimizer], [{"scheduler": scheduler, **self.scheduler_options}]


class SaveEverywhere(lightning.pytorch.callbacks.Checkpoint):
    """Saves from each hook that Lightning's own callbacks save from, to files named HOOK-BATCHES.ckpt."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def save(self, trainer: lightning.Trainer, hook: str) -> None:
        if not trainer.sanity_checking:
            trainer.save_checkpoint(self.folder / f"{hook}-{trainer.fit_loop.total_batch_idx + 1}.ckpt")

    def on_train_batch_end(self, trainer: lightning.Trainer, *_: Any) -> None:
        self.save(trainer, "batch")

    def on_validation_end(self, trainer: lightning.Trainer, *_: Any) -> None:
        self.save(trainer, "validation")

    def on_train_epoch_end(self, trainer: lightning.Trainer, *_: Any) -> None:
        self.save(trainer, "epoch")


def load(folder: Path, overrides: Any = ()) -> regimen.Config:
    return regimen.load(folder / "run.toml", overrides)


def make_loader(config: regimen.Config, data: str, **options: Any) -> regimen.torch.DataLoader:
    dataset = {"web": range(200), "code": range(1000, 1100)} if data == "mixture" else range(SAMPLES)
    return regimen.torch.DataLoader(dataset, config.build(data), **options)


def make_trainer(*callbacks: lightning.Callback, **options: Any) -> lightning.Trainer:
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    saves = any(isinstance(callback, SaveEverywhere) for callback in callbacks)
    if not saves:
        quiet["enable_checkpointing"] = False
    return lightning.Trainer(accelerator="cpu", callbacks=list(callbacks), **quiet, **options)


def validation_loader() -> Any:
    return torch.utils.data.DataLoader(range(2))


def fit(
    folder: Path,
    data: str,
    *callbacks: lightning.Callback,
    save: str | None = None,
    resume: str | None = None,
    overrides: Any = (),
    workers: int = 0,
    **options: Any,
) -> list[dict[str, Any]]:
    """Return this rank's batches. `save` is a folder for checkpoints, and `resume` one of those."""
    with load(folder, overrides) as config:
        model = Recorder(config)
        saving = [SaveEverywhere(folder / save)] if save else []
        callback = regimen.lightning.Callback(config, monitor="score")
        trainer = make_trainer(callback, *callbacks, *saving, **options)
        loader = make_loader(config, data, num_workers=workers)
        trainer.fit(model, loader, validation_loader(), ckpt_path=resume and folder / f"{resume}.ckpt")
        return model.batches


def evaluate(folder: Path, **options: Any) -> list[int]:
    """Return the samples that this rank validates on, of a number that two ranks cannot share evenly."""
    seen = []

    class Validating(Recorder):
        def validation_step(self, batch: torch.Tensor) -> None:
            seen.extend(batch.tolist())

    with load(folder) as config:
        loader = regimen.torch.DataLoader(range(7), config.build("sampler"))
        trainer = make_trainer(regimen.lightning.Callback(config), **options)
        trainer.validate(Validating(config), loader, verbose=False)
    return seen


def under_fabric(folder: Path) -> list[list[int]]:
    """Return this rank's batches of one epoch, from a loader that Fabric has set up."""
    fabric = lightning.Fabric(accelerator="cpu", devices=2, strategy="ddp")
    fabric.launch()
    with load(folder) as config:
        return [batch.tolist() for batch in fabric.setup_dataloaders(make_loader(config, "sampler"))]


def main(folder: Path) -> None:
    fits = json.loads((folder / "fits.json").read_text())
    results: dict[str, Any] = {
        name: fit(folder, devices=2, strategy="ddp", **options) for name, options in fits.items()
    }
    results["validation"] = evaluate(folder, devices=2, strategy="ddp")
    results["fabric"] = under_fabric(folder)
    (folder / f"rank{torch.distributed.get_rank()}.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
