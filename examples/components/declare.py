"""Writes a file for `regimen --components` from the signatures in catalogue registries.

python declare.py thinc.api:registry.optimizers > components.toml
"""

import argparse
import collections.abc
import inspect
import json
import pathlib
import pkgutil
import re
import sys
import types
import typing
from collections.abc import Callable, Iterator
from typing import Any

SCALARS = {bool: "bool", int: "int", float: "float", str: "string", pathlib.Path: "path"}
LISTS = (list, collections.abc.Sequence, collections.abc.Iterable)
TABLES = (dict, collections.abc.Mapping)


def alternatives(annotation: Any) -> list[Any]:
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        return [a for a in typing.get_args(annotation) if a is not type(None)]
    return [annotation]


def type_name(annotation: Any) -> str:
    """Returns regimen's name for a type, or "any" where it has none."""
    options = alternatives(annotation)
    bases = [typing.get_origin(option) or option for option in options]
    if any(getattr(base, "__name__", "") == "Schedule" for base in bases):
        return "@schedules"  # A number serves as one too.
    if set(bases) == {int, float}:
        return "float"
    if len(options) != 1:
        return "any"
    if bases[0] in LISTS:
        items = typing.get_args(options[0])
        return "[]" + (type_name(items[0]) if items else "any")
    return "table" if bases[0] in TABLES else SCALARS.get(bases[0], "any")


def toml(value: object) -> str | None:
    """Returns a value as TOML, or None if it has no such spelling."""
    if isinstance(value, float):
        return repr(value)
    if isinstance(value, (bool, int, str)):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, (list, tuple)):
        items = [item for item in map(toml, value) if item is not None]
        return f"[{', '.join(items)}]" if len(items) == len(value) else None
    return None


def declare(registry: str, name: str, function: Callable[..., object]) -> Iterator[str]:
    yield f"[{toml(registry)}.{toml(name)}]"
    if doc := inspect.getdoc(function):
        yield f"doc = {toml(' '.join(doc.split(chr(10) * 2)[0].split()))}"
    for param in inspect.signature(function, eval_str=True).parameters.values():
        if param.kind is param.VAR_POSITIONAL:  # Thinc writes these as [block.*.name].
            yield 'params."*" = { type = "table", optional = true }'
            continue
        if param.kind is param.VAR_KEYWORD:
            print(f"{name}: add the keys that **{param.name} takes by hand", file=sys.stderr)
            continue
        facts = [f'type = "{type_name(param.annotation)}"']
        if param.default is not param.empty:
            default = toml(param.default)
            facts.append("optional = true" if default is None else f"default = {default}")
        yield f"params.{toml(param.name)} = {{ {', '.join(facts)} }}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registries", nargs="+", metavar="MODULE:REGISTRY")
    for reference in parser.parse_args().registries:
        registry = pkgutil.resolve_name(reference)
        for name, function in sorted(registry.get_all().items()):
            if re.search(r"\.v\d+$", name):
                print(*declare(registry.namespace[-1], name, function), "", sep="\n")
            else:
                print(f"{name}: left out, since its name has no version", file=sys.stderr)


if __name__ == "__main__":
    main()
