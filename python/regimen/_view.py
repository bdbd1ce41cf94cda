"""The values of a config, read through attributes."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn, Protocol

from ._errors import ConfigError


class _Viewed(Protocol):
    """What a view needs of its config."""

    @property
    def _viewed(self) -> Any: ...

    @property
    def masked_values(self) -> dict[str, Any]: ...

    def __getitem__(self, path: str) -> Any: ...


class View(Mapping[str, Any]):
    """A table of a config, which cannot be changed. Its keys are also attributes, unless a mapping has such a method."""

    __module__ = "regimen"
    __slots__ = ("_View__config", "_View__path")
    __config: _Viewed
    __path: tuple[str | int, ...]

    def __init__(self, config: _Viewed, path: tuple[str | int, ...]) -> None:
        object.__setattr__(self, "_View__config", config)
        object.__setattr__(self, "_View__path", path)

    def __own(self, values: Any) -> Any:
        for segment in self.__path:
            values = values[segment]
        return values

    def __contents(self) -> dict[str, Any]:
        # They are read at first use, so that unpickling needs no engine.
        table: dict[str, Any] = self.__own(self.__config._viewed)
        return table

    def __wrapped(self, value: Any, path: tuple[str | int, ...]) -> Any:
        if isinstance(value, ConfigError):
            raise ConfigError(str(value), value.diagnostics)
        if isinstance(value, dict):
            return View(self.__config, path)
        if isinstance(value, list):
            return [self.__wrapped(item, (*path, index)) for index, item in enumerate(value)]
        return value

    def __getitem__(self, key: str) -> Any:
        contents = self.__contents()
        if key not in contents:
            raise KeyError(self.__absence(key))
        return self.__wrapped(contents[key], (*self.__path, key))

    def __getattr__(self, key: str) -> Any:
        if key.startswith(("__", "_View__")):
            raise AttributeError(key)
        try:
            return self[key]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __absence(self, key: object) -> str:
        try:
            self.__config[self.__spelt(str(key))]
        except KeyError as error:
            return str(error.args[0])
        return f"a key must be a string, but is {key!r}"

    def __spelt(self, *keys: str) -> str:
        segments = map(str, (*self.__path, *keys))
        return ".".join(
            each if each.replace("-", "_").isidentifier() or each.isdecimal() else json.dumps(each)
            for each in segments
        )

    def __refuse(self, key: str, value: object = None) -> NoReturn:
        raise _ReadOnlyError(
            f"a config cannot be changed; config.replace({{{self.__spelt(key)!r}: ...}}) returns another"
        )

    __setattr__ = __setitem__ = __delattr__ = __delitem__ = __refuse

    def __contains__(self, key: object) -> bool:
        return key in self.__contents()

    def __iter__(self) -> Iterator[str]:
        return iter(self.__contents())

    def __len__(self) -> int:
        return len(self.__contents())

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        return repr(self.__own(self.__config.masked_values))

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (self.__config, self.__path)


class _ReadOnlyError(AttributeError, TypeError):
    """Python raises the first for an attribute that cannot be set, and the second for an item."""
