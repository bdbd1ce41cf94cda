"""A component written in Python: its declaration, and the call that builds it."""

import dataclasses
import functools
import inspect
import json
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from ._annotations import Reader, Signature
from ._parameters import EMPTY, Parameter, parameters_of


@dataclasses.dataclass(eq=False)
class Component:
    """A registered or adopted function. Its annotations are read at first use, when their names all exist."""

    registry: str
    name: str
    function: Callable[..., Any]
    given: tuple[str, ...] = ()
    scope: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    adopted: bool = False
    partial: tuple[str, ...] = ()

    @functools.cached_property
    def _parameters(self) -> list[Parameter]:
        try:
            return parameters_of(self.function, self.scope)
        except ValueError:  # A function written in C may have no signature.
            return parameters_of(lambda *args, **kwargs: None, {})

    @functools.cached_property
    def _signature(self) -> Signature:
        reader = Reader(self.scope)
        signature = Signature(
            [each for each in self._parameters if not {each.name, *each.keys} & {*self.given, *self.partial}],
            reader,
        )
        if reader.unresolved and not self.adopted:
            warnings.warn(
                f"{self.name} takes any value for {', '.join(reader.unresolved)}, since the annotation "
                "cannot be evaluated; import its names at run time, and not only for type checkers",
                stacklevel=1,
            )
        return signature

    @functools.cached_property
    def declaration(self) -> str:
        """The component's table in a declarations file."""
        description = self._signature.describe()
        lines = [f"[{toml(self.registry)}.{toml(self.name)}]"]
        if doc := inspect.getdoc(self.function):
            summary = doc.split("\n\n")[0]
            lines.append(f"doc = {toml(' '.join(summary.split()))}")
        if self.adopted:
            lines.append("adopted = true")
        if self.given or self.partial:
            lines.append(f"given = {toml([*self.given, *self.partial])}")
        if "values" in description:
            lines.append(f"values = {toml(description['values'])}")
        lines += [f"params.{_key(key)} = {toml(param)}" for key, param in description["params"].items()]
        return "\n".join(lines) + "\n"

    def has_parameter(self, name: str) -> bool:
        return any(each.name == name for each in self._parameters)

    def missing(self, given: Mapping[str, Any]) -> list[str]:
        """Returns the given parameters that have no default, and that the caller has not passed."""
        optional = [key for each in self._parameters if each.default is not EMPTY for key in each.keys]
        return [name for name in self.given if name not in given and name not in optional]

    def call(self, values: dict[str, Any], given: Mapping[str, Any]) -> Any:
        """Calls the function with the checked values of a block, and with the given values that it takes."""
        keywords = self._signature.convert(values)
        keywords.update((name, given[name]) for name in self.given if name in given)
        starred = keywords.pop("*", []) if "*" in self._signature.named else []
        positional = [
            (each.name, each.default)
            for each in self._parameters
            if each.kind.name == "POSITIONAL_ONLY" or (starred and each.kind.name == "POSITIONAL_OR_KEYWORD")
        ]
        starred = list(starred.values() if isinstance(starred, dict) else starred)
        call = Partial(self.function, keywords, self.partial, positional, starred)
        return call if self.partial else call()


@dataclasses.dataclass(eq=False, repr=False)
class Partial:
    """The call of a component with the values of its block. It takes the arguments that are left, by position or by name."""

    func: Callable[..., Any]
    keywords: dict[str, Any]
    _left: tuple[str, ...]
    # The parameters that must go by position, with their defaults, and the values of *args.
    _positional: list[tuple[str, Any]]
    _starred: list[Any]

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        by_position = dict(zip(self._left, arguments, strict=False))
        if len(arguments) > len(self._left) or named.keys() - (set(self._left) - by_position.keys()):
            raise TypeError(
                f"{self!r} takes only {', '.join(self._left)}, each once; the config gives the rest"
            )
        keywords = self.keywords | by_position | named
        positional = [keywords.pop(name, default) for name, default in self._positional]
        if any(value is EMPTY for value in positional):
            raise TypeError(f"{self!r} needs {', '.join(self._left)}")
        return self.func(*positional, *self._starred, **keywords)

    def __repr__(self) -> str:
        return f"<partial {getattr(self.func, '__qualname__', self.func)}>"


def toml(value: Any) -> str:
    """Spells a description as inline TOML."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {toml(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    if isinstance(value, float):
        return repr(value)
    # JSON escapes all that TOML wants escaped, apart from the character DEL.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else toml(key)
