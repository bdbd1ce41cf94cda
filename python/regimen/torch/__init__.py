"""Schedules and samplers for PyTorch."""

from ._loader import DataLoader
from ._scheduler import LRScheduler

__all__ = ["DataLoader", "LRScheduler"]
