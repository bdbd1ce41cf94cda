"""Turn the TOML file of a training run into validated, running objects."""

from typing import TYPE_CHECKING

from ._config import Config, load
from ._data import Dataset, Mixture, Sampler
from ._errors import ConfigError, ConfigWarning, Diagnostic, EngineError, JobError, StateError
from ._registry import Registry, adopt
from ._schedule import Schedule

if TYPE_CHECKING:
    from ._run import Batch, MicrobatchCalculator, Microbatches, Run
else:

    def __getattr__(name):
        # Making dataclasses is slow, so their module is imported at first use.
        if name not in ("Batch", "MicrobatchCalculator", "Microbatches", "Run"):
            raise AttributeError(f"module 'regimen' has no attribute {name!r}")
        from . import _run

        return getattr(_run, name)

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
    "adopt",
    "load",
]
