"""Lightning is installed under two names, `lightning.pytorch` and `pytorch_lightning`, each with classes of its own."""

import importlib
import importlib.util
from types import ModuleType
from typing import Any

from regimen import _versions

_NAMES = ("lightning.pytorch", "pytorch_lightning")


def usable() -> list[ModuleType]:
    """Import each of the two that is installed and new enough. It is an ImportError if there is none."""
    names = [name for name in _NAMES if importlib.util.find_spec(name.partition(".")[0])] or [_NAMES[0]]
    installed = [importlib.import_module(name) for name in names]
    found = [each for each in installed if _versions.is_new_enough("lightning", each.__version__)]
    if not found:
        _versions.require("lightning", installed[0].__version__, "regimen.lightning")
    return found


def member(trainer: object, module: str, name: str) -> Any:
    """Return a class or a function from the package that a trainer is of."""
    modules = (kind.__module__ for kind in type(trainer).__mro__)
    package = next(name for each in modules for name in _NAMES if each.startswith(f"{name}."))
    return getattr(importlib.import_module(f"{package}.{module}"), name)


def has_callback(trainer: Any, *names: str) -> bool:
    kinds = tuple(member(trainer, "callbacks", name) for name in names)
    return any(isinstance(callback, kinds) for callback in trainer.callbacks)
