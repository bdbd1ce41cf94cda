"""Schedules and samplers for PyTorch."""

from ._scheduler import LRScheduler

__all__ = ["LRScheduler"]
