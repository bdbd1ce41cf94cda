"""Handles of the objects that live in the engine."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from ._config import Config


class Built:
    """A block that the engine has built. It keeps its config alive.

    `path` is the key path that defines the block.
    """

    _registry = ""

    def __init__(self, config: Config, path: str) -> None:
        self.config = config
        self.path = path

    def __repr__(self) -> str:
        return f"<regimen.{type(self).__name__} at {self.path!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _handle_again, (self.config, self.path, self._registry)


def _handle_again(config: Config, path: str, registry: str) -> Built:
    return config._handle(path, registry)


_B = TypeVar("_B", bound=type[Built])

_classes: dict[str, type[Built]] = {}

# The module that has the class of each registry. It is imported when its first block is built.
_MODULES = {
    "schedules": "._schedule",
    "runs": "._run",
    "microbatches": "._run",
    "samplers": "._data",
    "datasets": "._data",
    "mixtures": "._data",
}


def handle_of(registry: str) -> Callable[[_B], _B]:
    """Make a subclass of `Built` the class of a registry's blocks."""

    def decorate(cls: _B) -> _B:
        cls._registry = registry
        _classes[registry] = cls
        return cls

    return decorate


def class_of(registry: str) -> type[Built]:
    """Return the class of a registry's blocks, which is `Built` itself if Python has no methods for them."""
    if registry in _MODULES:
        importlib.import_module(_MODULES[registry], __package__)
    return _classes.get(registry, Built)
