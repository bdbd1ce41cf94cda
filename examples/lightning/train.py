import components
import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint

import regimen
import regimen.lightning
import regimen.torch


@regimen.main("configs/train.toml")
def train(config: regimen.Config) -> None:
    """Fits a line with Lightning. In an earlier job's folder, it goes on from the last checkpoint."""
    lightning.seed_everything(config["seed"])
    model: components.Regression = config.build("model")
    loader = regimen.torch.DataLoader(config.build("data.train"), config.build("run"))
    validation = torch.utils.data.DataLoader(config.build("data.validation"), batch_size=16)
    trainer = lightning.Trainer(
        **config.view.trainer,
        logger=list(config.build("logger").values()),
        callbacks=[
            regimen.lightning.Callback(config, monitor="val_loss"),
            ModelCheckpoint(**config.view.checkpoint),
        ],
    )
    trainer.fit(model, loader, validation, ckpt_path="last")
    trainer.print(f"step {trainer.global_step}: {model.equation()}")


if __name__ == "__main__":
    train()
