"""Fits a line with Lightning. Run it again, and it goes on from its last checkpoint."""

import sys
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint

import regimen
import regimen.lightning
import regimen.torch


class Line(lightning.LightningModule):
    def __init__(self, config: regimen.Config) -> None:
        super().__init__()
        self.config = config
        self.layer = torch.nn.Linear(1, 1)

    def training_step(self, batch: list[torch.Tensor]) -> torch.Tensor:
        x, y = batch
        return torch.nn.functional.mse_loss(self.layer(x), y)

    def validation_step(self, batch: list[torch.Tensor]) -> None:
        self.log("val_loss", self.training_step(batch), sync_dist=True)

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.SGD(self.parameters())
        return [optimizer], [regimen.torch.LRScheduler(optimizer, self.config.build("lr"))]


def points(count: int) -> torch.utils.data.TensorDataset:
    x = torch.linspace(-2, 2, count).unsqueeze(1)
    return torch.utils.data.TensorDataset(x, 3 * x + 1)


def main() -> None:
    lightning.seed_everything(0)
    config = regimen.load(Path(__file__).with_name("run.toml"), overrides=sys.argv[1:])
    model = Line(config)
    loader = regimen.torch.DataLoader(points(260), config.build("run"))
    validation = torch.utils.data.DataLoader(points(32), batch_size=16)
    trainer = lightning.Trainer(
        **config.values["trainer"],
        callbacks=[
            regimen.lightning.Callback(config, monitor="val_loss"),
            ModelCheckpoint("checkpoints", every_n_train_steps=4, save_last=True),
        ],
    )
    trainer.fit(model, loader, validation, ckpt_path="last")
    print(
        f"step {trainer.global_step}: y = {model.layer.weight.item():.6f} x + {model.layer.bias.item():.6f}"
    )


if __name__ == "__main__":
    main()
