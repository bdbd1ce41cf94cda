"""Building the value at a key path, by the recipe that the engine gives. Package recipe defines its form."""

from __future__ import annotations

import importlib
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any

from . import _registry
from ._annotations import Reader
from ._objects import Built, Owner
from ._shapes import Chosen, Ready, plain
from ._signature import Component, toml
from ._values import parse_time
from ._variables import masked_error

Block = dict[str, Any]

# The module and the class of each registry's handles. A module is imported when its first block is built.
_HANDLES = {
    "schedules": ("._schedule", "Schedule"),
    "runs": ("._run", "Run"),
    "microbatches": ("._run", "MicrobatchCalculator"),
    "samplers": ("._data", "Sampler"),
    "datasets": ("._data", "Dataset"),
    "mixtures": ("._data", "Mixture"),
}


class Objects:
    """Builds the blocks of one config, so that a shared block is one object. The config keeps what is built."""

    def __init__(self) -> None:
        self._handles: weakref.WeakValueDictionary[tuple[str, str], Built] = weakref.WeakValueDictionary()
        # By process id, the lock that guards the objects of Python blocks.
        self._locks: dict[int, threading.RLock] = {}

    def handle(self, config: Owner, path: str, registry: str) -> Built:
        """Returns the one handle of the block that a key path defines."""
        handle = self._handles.get((registry, path))
        if handle is None:
            module, name = _HANDLES.get(registry, ("._objects", "Built"))
            kind = getattr(importlib.import_module(module, __package__), name)
            made = config._built.setdefault((registry, path), kind(config, path, registry))
            handle = self._handles.setdefault((registry, path), made)
        return handle

    def build(self, config: Owner, path: str, given: dict[str, Any]) -> Any:
        """Returns the object at a key path, or a plain value with its blocks built."""
        return plain(self._follow(config, config._session.call("recipe", path=path), path, given))

    def read(self, config: Owner, path: str, annotation: Any) -> Any:
        """Returns the value at a key path in the type of an annotation."""
        shape = Reader({}, spells_defaults=False).read(annotation)
        recipe = config._session.call("recipe", path=path, wanted=toml(shape.description))
        value = self._follow(config, recipe, path, {})
        return _made(config, f"{path or 'the top table'} as {annotation!r}", lambda: shape.convert(value))

    def _follow(self, config: Owner, recipe: dict[str, Any], path: str, given: dict[str, Any]) -> Any:
        session = config._session
        blocks = recipe["blocks"]
        declared = session.source["declarations"]
        steps = [(block, _component_of(declared, block) if "params" in block else None) for block in blocks]
        _check_given(path, steps, given)
        builder = _Builder(config, self, given)
        # A fork may copy a lock that another thread holds, so each process has its own.
        with self._locks.setdefault(os.getpid(), threading.RLock()):
            for block, component in steps:
                builder.add(block, component)
        return builder.read(recipe["value"])


def _place(block: Block) -> str:
    return f"{block['path'] or 'the top table'} ({block['name']}, at {block['origin']})"


def _made(config: Owner, what: str, make: Callable[[], Any]) -> Any:
    try:
        return make()
    except Exception as error:
        error.add_note(f"while building {what}")
        masked = masked_error(error, config._session.variables())
        if masked is None:
            raise
    raise masked  # Outside the handler, so that it does not carry the original.


def _component_of(declarations: str, block: Block) -> Component:
    component = _registry.find(block["registry"], block["name"])
    if component is None:
        raise LookupError(f"{_place(block)} is not registered in this process; import the module that has it")
    if component.declaration not in declarations:
        raise TypeError(f"{_place(block)} was checked against another signature; load the config again")
    return component


def _check_given(path: str, steps: list[tuple[Block, Component | None]], given: dict[str, Any]) -> None:
    """Refuses a wrong call before any constructor has run."""
    taken: set[str] = set()
    for block, component in steps:
        if component is None or not component.given:
            continue
        taken.update(component.given)
        if missing := component.missing(given):
            arguments = ", ".join(f"{name}=..." for name in missing)
            raise TypeError(f"{_place(block)} needs config.build({path!r}, {arguments})")
    if unused := sorted(given.keys() - taken):
        raise TypeError(
            f"no block at {path!r} takes {', '.join(unused)}; a component lists such parameters in given"
        )


class _Builder:
    """Makes the objects of one recipe, in its order."""

    def __init__(self, config: Owner, known: Objects, given: dict[str, Any]) -> None:
        self._config = config
        self._known = known
        self._given = given
        self._objects: list[Any] = []
        # The positions of the blocks that take given values, or hold one that does. They are never kept.
        self._fresh: set[int] = set()
        self._has_read_fresh = False

    def add(self, block: Block, component: Component | None) -> None:
        kept = self._config._built
        path = block["path"]
        if component is None:
            self._objects.append(self._known.handle(self._config, path, block["registry"]))
        elif path in kept:
            self._objects.append(kept[path])
        else:
            self._has_read_fresh = False
            built = _made(
                self._config, _place(block), lambda: component.call(self.read(block["params"]), self._given)
            )
            if component.given or self._has_read_fresh:
                self._fresh.add(len(self._objects))
            else:
                kept[path] = built
            self._objects.append(built)

    def read(self, value: Any) -> Any:
        """Decodes a value of the recipe, with the objects of its blocks."""
        if isinstance(value, list):
            return [self.read(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "float" in value:
            return float(value["float"])
        if "time" in value:
            return parse_time(value["time"])
        if "member" in value:
            return Chosen(value["member"], self.read(value["value"]))
        if "block" in value:
            self._has_read_fresh |= value["block"] in self._fresh
            return Ready(self._objects[value["block"]])
        return dict(zip(value["keys"], map(self.read, value["values"]), strict=True))
