"""What the configs may name. After a change, run: python -m regimen declare components > components.toml"""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.loggers import CSVLogger, Logger
from lightning.pytorch.utilities import rank_zero_only

import regimen
import regimen.torch

models = regimen.Registry("models")
points = regimen.Registry("points")
loggers = regimen.Registry("loggers")
# A block such as "@optimizers" = "AdamW" builds to a function of the model's parameters.
regimen.Registry("optimizers").register_module(torch.optim, partial=["params"])


@models.register("regression.v1")
class Regression(lightning.LightningModule):
    """Predicts one number from another, through hidden layers of the given widths."""

    def __init__(
        self, widths: list[int], optimizer: Callable[..., torch.optim.Optimizer], lr: regimen.Schedule
    ) -> None:
        super().__init__()
        self.make_optimizer, self.lr = optimizer, lr
        layers: list[torch.nn.Module] = []
        for inputs, outputs in itertools.pairwise([1, *widths, 1]):
            layers += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU()]
        self.layers = torch.nn.Sequential(*layers[:-1])

    def loss(self, batch: list[torch.Tensor]) -> torch.Tensor:
        x, y = batch
        return torch.nn.functional.mse_loss(self.layers(x), y)

    def training_step(self, batch: list[torch.Tensor]) -> torch.Tensor:
        loss = self.loss(batch)
        self.log("train_loss", loss)
        return loss

    def validation_step(self, batch: list[torch.Tensor]) -> None:
        self.log("val_loss", self.loss(batch), sync_dist=True)

    def configure_optimizers(self) -> Any:
        optimizer = self.make_optimizer(self.parameters())
        return [optimizer], [regimen.torch.LRScheduler(optimizer, self.lr)]

    def equation(self) -> str:
        """Returns the line through the predictions at 0 and 1."""
        at_0, at_1 = self.layers(torch.tensor([[0.0], [1.0]], device=self.device)).flatten().tolist()
        return f"y = {at_1 - at_0:.6f} x + {at_0:.6f}"


@points.register("line.v1")
def line(count: int, noise: float = 0.0) -> torch.utils.data.TensorDataset:
    """Points on y = 3x + 1. The noise is the same on every rank and after a resume."""
    x = torch.linspace(-2, 2, count).unsqueeze(1)
    errors = torch.randn(x.shape, generator=torch.Generator().manual_seed(0))
    return torch.utils.data.TensorDataset(x, 3 * x + 1 + noise * errors)


@loggers.register("csv.v1")
def csv(folder: Path) -> CSVLogger:
    """Writes the metrics of each launch to csv/version_N/metrics.csv in the folder."""
    return CSVLogger(folder, name="csv")


@loggers.register("console.v1")
class Console(Logger):
    """Prints the metrics."""

    name, version = "console", 0

    def __init__(self, digits: int = 3) -> None:
        super().__init__()
        self.digits = digits

    @rank_zero_only
    def log_metrics(self, metrics: dict[str, float], step: int | None = None) -> None:
        print(f"step {step}:", *(f"{name}={value:.{self.digits}g}" for name, value in metrics.items()))

    def log_hyperparams(self, *arguments: Any, **options: Any) -> None:
        """The job's record has them."""
