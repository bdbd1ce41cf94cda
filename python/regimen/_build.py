"""Building the value at a key path."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from . import _values

if TYPE_CHECKING:
    from ._config import Config


def build(config: Config, path: str, given: dict[str, Any]) -> Any:
    """Return the object at a key path, or a plain value with its blocks built."""
    if given:
        raise TypeError(f"{path} takes no arguments, but was given {', '.join(given)}")
    return _with_blocks_built(config, path, _values.decode(config._call("values", path=path)))


def _with_blocks_built(config: Config, path: str, value: Any) -> Any:
    prefix = f"{path}." if path else ""
    if isinstance(value, list):
        return [_with_blocks_built(config, f"{prefix}{i}", item) for i, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    for key, item in value.items():
        if key.startswith("@") and isinstance(item, str):
            return config._built(path, key[1:])
    return {key: _with_blocks_built(config, prefix + json.dumps(key), item) for key, item in value.items()}
