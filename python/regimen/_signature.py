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
            [each for each in self._parameters if not {each.name, *each.keys} & {*self.given}], reader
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
        if self.given:
            lines.append(f"given = {toml(list(self.given))}")
        if "values" in description:
            lines.append(f"values = {toml(description['values'])}")
        lines += [f"params.{_key(key)} = {toml(param)}" for key, param in description["params"].items()]
        return "\n".join(lines) + "\n"

    def missing(self, given: Mapping[str, Any]) -> list[str]:
        """Returns the given parameters that have no default, and that the caller has not passed."""
        optional = [key for each in self._parameters if each.default is not EMPTY for key in each.keys]
        return [name for name in self.given if name not in given and name not in optional]

    def call(self, values: dict[str, Any], given: Mapping[str, Any]) -> Any:
        """Calls the function with the checked values of a block, and with the given values that it takes."""
        keywords = self._signature.convert(values)
        keywords.update((name, given[name]) for name in self.given if name in given)
        starred = keywords.pop("*", []) if "*" in self._signature.named else []
        positional = []
        for parameter in self._parameters:
            kind = parameter.kind.name
            if kind == "POSITIONAL_ONLY" or (starred and kind == "POSITIONAL_OR_KEYWORD"):
                positional.append(keywords.pop(parameter.name, parameter.default))
        positional += starred.values() if isinstance(starred, dict) else starred
        return self.function(*positional, **keywords)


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
