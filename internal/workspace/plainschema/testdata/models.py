"""The classes behind the two schemas in this folder. Run `python -m regimen declare models:CLASS` to write one."""

import dataclasses
import datetime
import decimal
import enum
import math
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Precision(enum.Enum):
    HALF = "bfloat16"
    FULL = "float32"


class Adam(Closed):
    type: Literal["adam"] = "adam"
    lr: float = Field(1e-3, gt=0)
    betas: tuple[float, float] = (0.9, 0.95)


class Sgd(Closed):
    type: Literal["sgd"] = "sgd"
    lr: float = Field(0.1, gt=0)
    momentum: float = Field(0, ge=0, lt=1)


class Folder(Closed):
    path: str = Field(min_length=1, description="Where the files are.")
    weight: float = 1


class Hub(Closed):
    repo: str = Field(pattern=r"^\w+/\w+$")
    split: str = "train"


class Model(Closed):
    width: int = Field(64, multiple_of=8)
    steps: int | None = Field(None, ge=1)
    batch: int | Literal["auto"] = "auto"
    precision: Precision = Precision.HALF
    reduce: Precision | None = None
    optimizer: Annotated[Adam | Sgd, Field(discriminator="type")] | None = None
    data: list[Folder | Hub] = []
    validation: Folder | None = None
    clip: float = Field(math.inf, ge=0)
    dropout: float = Field(0, le=1)
    target: float = math.nan
    compile: bool = False
    start: datetime.datetime | None = None
    day: datetime.date | None = None
    price: decimal.Decimal = Field(decimal.Decimal(0), max_digits=5)
    tags: set[str] = Field(default_factory=set)
    rates: dict[Literal["encoder", "decoder"], float] = {}
    teacher: "Model | None" = None


@dataclasses.dataclass
class Schedule:
    warmup: Annotated[int, Field(ge=0)]
    shape: Literal["cosine", "linear"] = "cosine"


@dataclasses.dataclass
class Record:
    schedule: Schedule
    betas: tuple[float, float] = (0.9, 0.95)
    clip: float | None = math.inf
    weights: dict[str, float] = dataclasses.field(default_factory=dict)
