"""Turn the TOML file of a training run into validated, running objects."""

from ._config import Config, load
from ._errors import ConfigError, ConfigWarning, Diagnostic, EngineError, StateError

__all__ = [
    "Config",
    "ConfigError",
    "ConfigWarning",
    "Diagnostic",
    "EngineError",
    "StateError",
    "load",
]
