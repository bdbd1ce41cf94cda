"""Reading annotations into shapes."""

import dataclasses
import datetime
import enum
import os
import pathlib
import types
import typing
from collections import abc
from typing import Any

from . import _shapes, _thinc
from ._bounds import bounded
from ._parameters import COMPUTED, EMPTY, Parameter, is_model, is_record, parameters_of
from ._shapes import ANYTHING, Description, NoSpellingError, Shape

_SCALARS = {bool: "bool", int: "int", float: "float", str: "string"}
_TIMES = (datetime.datetime, datetime.date, datetime.time)
_LISTS = (list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection)
_SETS = {set: set, frozenset: frozenset, abc.Set: frozenset, abc.MutableSet: set}
_TABLES = (dict, abc.Mapping, abc.MutableMapping)


class Signature:
    """The shapes of the parameters that a config may set."""

    def __init__(self, parameters: list[Parameter], reader: "Reader") -> None:
        self.named: dict[str, tuple[Parameter, Shape]] = {}
        self.others: Shape | None = None
        for parameter in parameters:
            if parameter.unresolved:
                reader.unresolved.append(f"{parameter.name} ({parameter.unresolved})")
            shape = reader.read(parameter.annotation)
            if parameter.kind.name == "VAR_KEYWORD":
                self.others = shape
            elif parameter.kind.name == "VAR_POSITIONAL":
                star = _shapes.union([_shapes.table(shape), _shapes.array(shape, list)])
                self.named["*"] = (dataclasses.replace(parameter, default=COMPUTED), star)
            elif parameter.default is None:
                self.named[parameter.name] = (parameter, shape.described(nullable=True))
            else:
                self.named[parameter.name] = (parameter, shape)

    def describe(self) -> Description:
        described = {"params": {key: _describe(*entry) for key, entry in self.named.items()}}
        return described | ({"values": self.others.description} if self.others else {})

    def convert(self, values: dict[str, Any]) -> dict[str, Any]:
        """Returns the checked values of a table in their annotated types."""
        converted = {}
        for key, value in values.items():
            shape = self.named[key][1] if key in self.named else self.others or ANYTHING
            converted[key] = shape.convert(value)
        for key, (parameter, _) in self.named.items():
            if parameter.fallback and key not in converted:
                converted[key] = parameter.fallback()
        return converted


def _describe(parameter: Parameter, shape: Shape) -> Description:
    description = shape.description | ({"doc": parameter.doc} if parameter.doc else {})
    if parameter.default is EMPTY:
        return description
    description["optional"] = True
    try:
        description["default"] = shape.spell(parameter.default)
    except NoSpellingError:
        pass  # The engine then leaves the parameter out, and Python fills it in.
    return description


class Reader:
    """Reads the annotations of one component."""

    def __init__(self, scope: abc.Mapping[str, Any]) -> None:
        self.unresolved: list[str] = []
        self._scope = scope
        self._records: dict[type, Shape | None] = {}  # None while the record is being read

    def read(self, annotation: Any) -> Shape:
        members = list(_alternatives(annotation, ()))
        shapes: list[Shape] = []
        nullable = False
        for member, member_bounds in members:
            if member is None or member is types.NoneType:
                nullable = True
            elif typing.get_origin(member) is typing.Literal:
                constants = typing.get_args(member)
                nullable = nullable or None in constants
                # Constants come first, so that the -1 of `PositiveInt | Literal[-1]` meets no bound.
                shapes[:0] = _choices([constant for constant in constants if constant is not None])
            elif len(members) == 1 or not _thinc.is_generator(member):
                shapes.append(bounded(self._read_one(member), member_bounds))
        if all(shape is ANYTHING for shape in shapes):
            return ANYTHING
        shape = _shapes.union(shapes)
        return shape.described(nullable=True) if nullable else shape

    def _read_one(self, annotation: Any) -> Shape:
        base = typing.get_origin(annotation) or annotation
        arguments = typing.get_args(annotation)
        if not isinstance(base, type):
            return ANYTHING
        if base in _SCALARS:
            return Shape({"type": _SCALARS[base]})
        if base in _TIMES:
            return Shape({"type": "datetime"})
        if base is os.PathLike or issubclass(base, pathlib.PurePath):
            path_class: Any = pathlib.Path if base is os.PathLike else base
            # A default stays Python's own, since the engine would start it at the config's folder.
            return Shape({"type": "path"}, path_class, _shapes.no_spelling)
        if issubclass(base, enum.Enum):
            return _shapes.union(_choices(list(base))) if len(base) else ANYTHING
        if base.__name__ == "Schedule" and base.__module__.partition(".")[0] == "regimen":
            return Shape({"type": "@schedules"})
        if _thinc.is_schedule(base):
            return Shape({"type": "@schedules"}, adapt=lambda built: _thinc.as_schedule(base, built))
        if is_record(base):
            return self._read_record(base)
        return self._read_container(base, arguments)

    def _read_container(self, base: type, arguments: tuple[Any, ...]) -> Shape:
        first = arguments[0] if arguments else Any
        if base is tuple and arguments and arguments[-1] is not ...:
            return _shapes.fixed_tuple([self.read(argument) for argument in arguments])
        if base is tuple or base in _LISTS:
            return _shapes.array(self.read(first), tuple if base is tuple else list)
        if base in _SETS:
            return _shapes.array(self.read(first), _SETS[base])
        if base in _TABLES:
            return self._read_table(first, self.read(arguments[-1] if arguments else Any))
        return ANYTHING

    def _read_table(self, key_annotation: Any, item: Shape) -> Shape:
        """The keys of a table are strings, so other keys are made from those."""
        key = self.read(key_annotation)
        if choices := key.description.get("choices"):
            by_text = {str(choice): key.make(choice) for choice in choices}
            shape = _shapes.table(item, by_text.__getitem__)
            keys = {text: item.description | {"optional": True} for text in by_text}
            return dataclasses.replace(shape, description={"type": "table", "params": keys})
        if key.description["type"] in ("int", "float"):
            number = int if key.description["type"] == "int" else float
            return _shapes.table(item, number).described(validate="dive,keys,numeric,endkeys")
        return _shapes.table(item, key.make)

    def _read_record(self, record: Any) -> Shape:
        if record in self._records:
            return self._records[record] or self._read_recursion(record)
        self._records[record] = None
        signature = Signature(parameters_of(record, {record.__name__: record, **self._scope}), self)

        def spell(value: Any) -> Any:
            if type(value) is not record:
                raise NoSpellingError
            held = value.model_dump(by_alias=True) if is_model(record) else _attributes(value, signature)
            return {
                key: shape.spell(held.get(key, EMPTY))
                for key, (parameter, shape) in signature.named.items()
                if held.get(key, EMPTY) is not parameter.default
            }

        shape = Shape(
            {"type": "table", **signature.describe()}, lambda value: record(**signature.convert(value)), spell
        )
        self._records[record] = shape
        return shape

    def _read_recursion(self, record: type) -> Shape:
        """A description cannot hold itself, so the engine takes any table where a record does."""

        def make(value: Any) -> Any:
            return (self._records[record] or ANYTHING).make(value)

        return Shape({"type": "table"}, make, _shapes.no_spelling)


def _attributes(value: Any, signature: Signature) -> dict[str, Any]:
    return {key: getattr(value, key, EMPTY) for key in signature.named}


def _alternatives(annotation: Any, bounds: tuple[Any, ...]) -> abc.Iterator[tuple[Any, tuple[Any, ...]]]:
    """Takes unions, aliases and `Annotated` apart, and gives each member the bounds that surround it."""
    origin = typing.get_origin(annotation)
    arguments = typing.get_args(annotation)
    if origin is typing.Annotated:
        yield from _alternatives(arguments[0], bounds + arguments[1:])
    elif origin in (typing.Union, types.UnionType):
        for argument in arguments:
            yield from _alternatives(argument, bounds)
    elif isinstance(annotation, typing.NewType):
        yield from _alternatives(annotation.__supertype__, bounds)
    elif _is_plain_alias(annotation):
        yield from _alternatives(annotation.__value__, bounds)
    else:
        yield annotation, bounds


def _is_plain_alias(annotation: Any) -> bool:
    """Tells an alias that a `type` statement made, unless it leads back to itself, as one for JSON does."""
    if type(annotation).__name__ != "TypeAliasType":
        return False
    seen = []
    pending = [annotation.__value__]
    while pending:
        part = pending.pop()
        if part is annotation:
            return False
        if type(part).__name__ == "TypeAliasType" and part not in seen:
            seen.append(part)
            pending.append(part.__value__)
        pending += typing.get_args(part)
    return True


def _choices(constants: list[Any]) -> list[Shape]:
    """Returns a shape for each kind among the constants. An enum's member is written as its value, or else its name."""
    by_kind: dict[str, list[tuple[Any, Any]]] = {}
    for constant in constants:
        written = constant
        if isinstance(constant, enum.Enum):
            written = constant.value if type(constant.value) in _SCALARS else constant.name
        if type(written) not in _SCALARS:
            return [ANYTHING]
        by_kind.setdefault(_SCALARS[type(written)], []).append((written, constant))
    return [_shapes.choice(kind, options) for kind, options in by_kind.items()]
