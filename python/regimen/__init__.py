"""Turn the TOML file of a training run into validated, running objects."""

from typing import TYPE_CHECKING

from ._config import Config, from_dict, load, loads
from ._data import Dataset, Mixture, Sampler
from ._errors import ConfigError, ConfigWarning, Diagnostic, EngineError, JobError, StateError
from ._registry import Registry, adopt
from ._schedule import Schedule

if TYPE_CHECKING:
    from ._run import Batch, MicrobatchCalculator, Microbatches, Run
    from ._script.entry import main
    from ._view import View
else:
    # These modules are slow to import, and so wait for their first use.
    _LATE = {"main": "._script.entry", "View": "._view"} | dict.fromkeys(
        ("Batch", "MicrobatchCalculator", "Microbatches", "Run"), "._run"
    )

    def __getattr__(name):
        if name not in _LATE:
            raise AttributeError(f"module 'regimen' has no attribute {name!r}")
        import importlib

        return getattr(importlib.import_module(_LATE[name], __name__), name)

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Batch",
    "Config",
    "ConfigError",
    "ConfigWarning",
    "Dataset",
    "Diagnostic",
    "EngineError",
    "JobError",
    "MicrobatchCalculator",
    "Microbatches",
    "Mixture",
    "Registry",
    "Run",
    "Sampler",
    "Schedule",
    "StateError",
    "View",
    "adopt",
    "from_dict",
    "load",
    "loads",
    "main",
]
