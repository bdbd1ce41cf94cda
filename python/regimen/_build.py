"""Building the value at a key path, by the recipe that the engine gives. Package recipe defines its form."""

from __future__ import annotations

import os
import threading
from typing import TYPE_CHECKING, Any

from . import _registry
from ._shapes import Chosen, Ready, plain
from ._signature import Component
from ._values import parse_time

if TYPE_CHECKING:
    from ._config import Config

Block = dict[str, Any]


def build(config: Config, path: str, given: dict[str, Any]) -> Any:
    """Returns the object at a key path, or a plain value with its blocks built."""
    recipe = config._call("recipe", path=path)
    blocks = recipe["blocks"]
    components = [_component_of(config, block) if "params" in block else None for block in blocks]
    _check_given(path, blocks, components, given)
    builder = _Builder(config, given)
    # A fork may copy a lock that another thread holds, so each process has its own.
    with config._building_locks.setdefault(os.getpid(), threading.RLock()):
        for block, component in zip(blocks, components, strict=True):
            builder.add(block, component)
    return plain(builder.read(recipe["value"]))


def _place(block: Block) -> str:
    return f"{block['path'] or 'the top table'} ({block['name']}, at {block['origin']})"


def _component_of(config: Config, block: Block) -> Component:
    component = _registry.find(block["registry"], block["name"])
    if component is None:
        raise LookupError(f"{_place(block)} is not registered in this process; import the module that has it")
    if component.declaration not in config._source["declarations"]:
        raise TypeError(f"{_place(block)} was checked against another signature; load the config again")
    return component


def _check_given(
    path: str, blocks: list[Block], components: list[Component | None], given: dict[str, Any]
) -> None:
    """Refuses a wrong call before any constructor has run."""
    taken: set[str] = set()
    for block, component in zip(blocks, components, strict=True):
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

    def __init__(self, config: Config, given: dict[str, Any]) -> None:
        self._config = config
        self._given = given
        self._objects: list[Any] = []
        # The positions of the blocks that take given values, or hold one that does. They are never kept.
        self._fresh: set[int] = set()
        self._has_read_fresh = False

    def add(self, block: Block, component: Component | None) -> None:
        kept = self._config._python_objects
        path = block["path"]
        if component is None:
            self._objects.append(self._config._handle(path, block["registry"]))
        elif path in kept:
            self._objects.append(kept[path])
        else:
            self._has_read_fresh = False
            built = self._construct(block, component)
            if component.given or self._has_read_fresh:
                self._fresh.add(len(self._objects))
            else:
                kept[path] = built
            self._objects.append(built)

    def _construct(self, block: Block, component: Component) -> Any:
        try:
            return component.call(self.read(block["params"]), self._given)
        except Exception as error:
            error.add_note(f"while building {_place(block)}")
            raise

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
