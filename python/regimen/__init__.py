"""Turn the TOML file of a training run into validated, running objects."""

from ._config import Config, load
from ._data import Dataset, Mixture, Sampler
from ._errors import ConfigError, ConfigWarning, Diagnostic, EngineError, StateError
from ._registry import Registry, adopt
from ._run import Batch, MicrobatchCalculator, Microbatches, Run
from ._schedule import Schedule

__all__ = [
    "Batch",
    "Config",
    "ConfigError",
    "ConfigWarning",
    "Dataset",
    "Diagnostic",
    "EngineError",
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
