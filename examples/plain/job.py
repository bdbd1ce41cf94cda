"""The settings of a trainer that knows nothing of regimen. `job.schema.json` is generated from `Job`."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass
class Model:
    width: int
    layers: int


@dataclass
class Training:
    steps: int
    batch_size: int = 32
    precision: Literal["bfloat16", "float32"] = "bfloat16"
    clip_norm: float | None = None


@dataclass
class Optimizer:
    lr: float = 3e-4
    betas: tuple[float, float] = (0.9, 0.95)


@dataclass
class Scheduler:
    """The rate rises for `warmup` steps, and then falls along a cosine to `min_lr`."""

    warmup: int = 200
    min_lr: float = 0.0


@dataclass
class Job:
    model: Model
    training: Training
    optimizer: Optimizer = field(default_factory=Optimizer)
    scheduler: Scheduler = field(default_factory=Scheduler)
    output: str = "outputs"
