"""Schedules and samplers for PyTorch."""

import torch

from regimen import _versions

_versions.require("torch", torch.__version__, "regimen.torch")

from ._loader import DataLoader
from ._scheduler import LRScheduler

__all__ = ["DataLoader", "LRScheduler"]
