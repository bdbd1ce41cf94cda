"""Overrides, uses and ignored keys as the engine takes them."""

from __future__ import annotations

import enum
import json
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

Overrides: TypeAlias = Iterable[str] | Mapping[str, Any]


def encode(overrides: Overrides) -> list[dict[str, Any]]:
    """Return overrides for the method load. The values of a mapping are exact: they keep their types."""
    if isinstance(overrides, Mapping):
        return [{"text": _assignment(path, value), "exact": True} for path, value in overrides.items()]
    if isinstance(overrides, str):
        raise TypeError(f"overrides must be a list of strings or a mapping; write [{overrides!r}]")
    return [{"text": checked_text(text, "an override"), "exact": False} for text in overrides]


def encode_uses(uses: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Return uses for the method load. A path object is always a file, even with "=" in its name."""
    if isinstance(uses, str | os.PathLike | Mapping):
        raise TypeError(f'use must be a list such as ["model=large", "debug.toml"], but is {uses!r}')
    return [checked_text(_file(use) if isinstance(use, os.PathLike) else use, "each use") for use in uses]


def _file(path: os.PathLike[str]) -> str:
    return os.path.join(os.curdir, os.fsdecode(path))


def encode_ignored(paths: Iterable[str]) -> list[str]:
    """Return key paths for the method fingerprint."""
    if isinstance(paths, str):
        raise TypeError(f"ignore must be a list of key paths; write [{paths!r}]")
    return [checked_text(path, "a key path") for path in paths]


def checked_text(text: object, what: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a string, but is {text!r}")
    text.encode()  # Bytes that were no UTF-8 would reach the engine as other characters.
    return text


def document(mapping: Mapping[str, Any]) -> str:
    """Return the text of a config, with a line for each value so that a diagnostic shows no more than that."""

    def lines(table: Mapping[str, Any], prefix: str) -> Iterator[str]:
        for key, value in table.items():
            is_bare = checked_text(key, "a key").isascii() and key.isidentifier()
            path = prefix + (key if is_bare else _toml(key))
            try:
                is_table = isinstance(value, Mapping) and value
                yield from lines(value, path + ".") if is_table else [f"{path} = {_toml(value)}\n"]
            except TypeError as error:
                raise TypeError(str(error) if is_table else f"{path}: {error}") from None

    if not isinstance(mapping, Mapping):
        raise TypeError(f"a config must be a mapping, but is of type {type(mapping).__name__}")
    return "".join(lines(mapping, ""))


def _assignment(path: object, value: object) -> str:
    if isinstance(path, str) and path.startswith("~"):
        if value is not None:
            raise TypeError(f"{path} removes a key, so its value must be None, but is {value!r}")
        return checked_text(path, "a key path")
    try:
        return f"{checked_text(path, 'its key path')}={_toml(value)}"
    except TypeError as error:
        raise TypeError(f"cannot override {path}: {error}") from None


def _toml(value: object) -> str:
    import datetime

    match value:
        case None:
            return '"${null}"'
        case enum.Enum():
            return _toml(value.value)
        case bool():
            return "true" if value else "false"
        case str():
            # TOML reads JSON's escapes, and wants one for DEL too.
            return json.dumps(checked_text(value, "text"), ensure_ascii=False).replace("\x7f", "\\u007f")
        case os.PathLike():
            return _toml(os.fsdecode(value).replace("${", "$${"))
        case numbers.Integral():
            return str(int(value))
        case numbers.Real():
            return repr(float(value))
        case datetime.date() | datetime.time():
            return value.isoformat()
        case Mapping():
            pairs = (f"{_toml(checked_text(key, 'a key'))} = {_toml(item)}" for key, item in value.items())
            return "{" + ", ".join(pairs) + "}"
        case Sequence() if not isinstance(value, bytes | bytearray):
            return "[" + ", ".join(map(_toml, value)) + "]"
    if hasattr(value, "tolist"):  # The arrays and scalars of numpy and torch.
        return _toml(value.tolist())
    raise TypeError(f"a config cannot hold a value of type {type(value).__name__}")
