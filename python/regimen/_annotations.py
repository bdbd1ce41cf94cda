"""Reading annotations into shapes."""

import dataclasses
import datetime
import enum
import inspect
import os
import pathlib
import sys
import types
import typing
from collections import abc
from typing import Any

from . import _shapes, _thinc
from ._bounds import bounded
from ._factories import has_own_constructor, is_constant
from ._parameters import (
    COMPUTED,
    EMPTY,
    Nested,
    Parameter,
    is_named_tuple,
    is_record,
    is_typed_dict,
    parameters_of,
)
from ._shapes import ANYTHING, BLOCK, NULL, Chosen, Description, NoSpellingError, Shape

_SCALARS = {bool: "bool", int: "int", float: "float", str: "string"}
_TIMES = (datetime.datetime, datetime.date, datetime.time)
_LISTS = (list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection)
_SETS = {set: set, frozenset: frozenset, abc.Set: frozenset, abc.MutableSet: set}
_TABLES = (dict, abc.Mapping, abc.MutableMapping)
_PLAIN = (*_SCALARS, *_TIMES, list, dict)
# A description spells a record out at each use, so records that all hold each other would multiply without a limit.
_MOST_RECORDS = 500


class Signature:
    """The shapes of the parameters that a config may set."""

    def __init__(self, parameters: list[Parameter], reader: "Reader") -> None:
        self.named: dict[str, tuple[Parameter, Shape]] = {}
        self.others: Shape | None = None
        self._spells_defaults = reader.spells_defaults
        for parameter in parameters:
            if parameter.unresolved:
                reader.unresolved.append(f"{parameter.name} ({parameter.unresolved})")
            shape = reader.read(parameter.annotation, is_pydantic=parameter.is_pydantic)
            if parameter.kind.name == "VAR_KEYWORD":
                self.others = shape
            elif parameter.kind.name == "VAR_POSITIONAL":
                star = _shapes.union([_shapes.table(shape), _shapes.array(shape, list)])
                self.named["*"] = (dataclasses.replace(parameter, name="*", default=COMPUTED), star)
            elif parameter.default is None:
                self.named[parameter.name] = (parameter, shape.described(nullable=True))
            else:
                self.named[parameter.name] = (parameter, shape)

    def describe(self) -> Description:
        described = {
            "params": {key: _describe(*entry, self._spells_defaults) for key, entry in self.named.items()}
        }
        return described | ({"values": self.others.description} if self.others else {})

    def convert(self, values: dict[str, Any]) -> dict[str, Any]:
        """Returns the checked values of a table in their annotated types."""
        shapes = {key: shape for parameter, shape in self.named.values() for key in parameter.keys}
        converted = {
            key: shapes.get(key, self.others or ANYTHING).convert(value) for key, value in values.items()
        }
        for key, (parameter, _) in self.named.items():
            if parameter.fallback and key not in converted:
                converted[key] = parameter.fallback()
        return converted

    def spell(self, held: abc.Mapping[str, Any]) -> dict[str, Any]:
        """Returns the table of a record, from the values that it holds by attribute. The others have their defaults."""
        table = {}
        for parameter, shape in self.named.values():
            value = held.get(parameter.attribute or parameter.name, parameter.default)
            if value is EMPTY:
                raise NoSpellingError
            if value is not parameter.default:
                table[parameter.keys[0]] = shape.spell(value)
        return table


@dataclasses.dataclass
class _Fresh:
    """What a record makes when it is called with no arguments."""

    record: type


def _describe(parameter: Parameter, shape: Shape, spells_default: bool) -> Description:
    description = shape.description | ({"doc": parameter.doc} if parameter.doc else {})
    if parameter.keys != (parameter.name,):
        description["keys"] = list(parameter.keys)
    if parameter.default is EMPTY:
        return description
    description["optional"] = True
    try:
        if spells_default:
            description["default"] = _spell_default(parameter, shape)
    except NoSpellingError:
        pass  # The engine then leaves the parameter out, and Python fills it in.
    return description


def _spell_default(parameter: Parameter, shape: Shape) -> Any:
    factory: Any = parameter.factory
    if factory is None:
        return NULL if parameter.default is None else shape.spell(parameter.default)
    if is_record(factory) and not is_typed_dict(factory) and not has_own_constructor(factory):
        return shape.spell(_Fresh(factory))
    try:
        made = [factory(), factory()] if is_constant(factory) else []
    except Exception:  # noqa: BLE001 - it needs arguments, or it fails again when the block is built
        made = []
    spelt = [
        NULL if each is None and shape.description.get("nullable") else shape.spell(each) for each in made
    ]
    if not spelt or repr(spelt[0]) != repr(spelt[1]):
        raise NoSpellingError
    return spelt[0]


class Reader:
    """Reads the annotations of one component."""

    def __init__(self, scope: abc.Mapping[str, Any], *, spells_defaults: bool = True) -> None:
        self.spells_defaults = spells_defaults
        self.unresolved: list[str] = []
        self._scope = scope
        self._records: dict[Any, Shape] = {}
        self._recursive: set[Any] = set()  # The records whose descriptions depend on the tables around them.
        self._enclosing: list[Any] = []  # The records that are being read, the outermost first.
        self._records_read = 0
        self._is_pydantic = False

    def read(self, annotation: Any, *, is_pydantic: bool = False) -> Shape:
        outer = self._is_pydantic
        self._is_pydantic = outer or is_pydantic
        shape = self._read_union(list(_alternatives(annotation, ())))
        self._is_pydantic = outer
        return shape

    def _read_union(self, members: list[tuple[Any, tuple[Any, ...]]]) -> Shape:
        constants: list[Any] = []
        shapes: list[Shape] = []
        for member, member_bounds in members:
            if member is None or member is types.NoneType:
                constants.append(None)
            elif typing.get_origin(member) is typing.Literal:
                constants += typing.get_args(member)
            elif len(members) == 1 or not _thinc.is_generator(member):
                shapes.append(bounded(self._read_one(member), member_bounds))
        # Constants come first, so that the -1 of `PositiveInt | Literal[-1]` meets no bound. The written order
        # settles nothing, since typing's cache gives `A | B` the order of an equal union that was made earlier.
        shapes.sort(key=lambda shape: _distance_from_text(shape.description))
        shapes[:0] = _choices([constant for constant in constants if constant is not None])
        if self._is_pydantic and all(shape is BLOCK for shape in shapes):
            return (
                ANYTHING  # A validator may make the class from a plain value, and pydantic refuses all else.
            )
        if all(shape is ANYTHING for shape in shapes):
            return ANYTHING
        shape = _shapes.union(shapes)
        return shape.described(nullable=True) if any(constant is None for constant in constants) else shape

    def _read_one(self, annotation: Any) -> Shape:
        base = typing.get_origin(annotation) or annotation
        arguments = typing.get_args(annotation)
        if isinstance(base, Nested):
            return self._read_record(base)
        if not isinstance(base, type):
            return ANYTHING
        if base in _SCALARS:
            return Shape({"type": _SCALARS[base]})
        if base in _TIMES:
            return Shape({"type": "datetime"})
        if base is os.PathLike or issubclass(base, pathlib.PurePath):
            path_class: Any = pathlib.Path if base is os.PathLike else base
            # A default stays Python's own, since the engine would start it at the config's folder.
            shape = Shape({"type": "path"}, path_class, _shapes.no_spelling)
            # The classes of pathlib would make the local path s3:/bucket of a URL.
            return (
                shape.described(validate="excludes=://")
                if path_class.__module__.startswith("pathlib")
                else shape
            )
        if issubclass(base, enum.Enum):
            return _shapes.union(_choices(list(base))) if len(base) else ANYTHING
        if base.__name__ == "Schedule" and base.__module__.partition(".")[0] == "regimen":
            return Shape({"type": "@schedules"})
        if _thinc.is_schedule(base):
            return Shape({"type": "@schedules"}, adapt=lambda built: _thinc.as_schedule(base, built))
        if is_named_tuple(base):
            return self._read_named_tuple(base)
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
            return self._read_table(first, arguments[-1] if arguments else Any)
        takes_plain = _admits_plain_values(base) or (self._is_pydantic and _is_known_to_pydantic(base))
        return ANYTHING if takes_plain else BLOCK

    def _read_table(self, key_annotation: Any, item_annotation: Any) -> Shape:
        """The keys of a table are strings, so other keys are made from those."""
        key = self.read(key_annotation)
        if choices := key.description.get("choices"):
            self._enclosing.append(None)  # The engine counts every table that has params.
            item = self.read(item_annotation)
            self._enclosing.pop()
            by_text = {str(choice): key.make(choice) for choice in choices}
            shape = _shapes.table(item, by_text.__getitem__)
            keys = {text: item.description | {"optional": True} for text in by_text}
            return dataclasses.replace(shape, description={"type": "table", "params": keys})
        item = self.read(item_annotation)
        if key.description["type"] in ("int", "float"):
            number = int if key.description["type"] == "int" else float
            return _shapes.table(item, number).described(validate="dive,keys,numeric,endkeys")
        return _shapes.table(item, key.make)

    def _read_named_tuple(self, record: Any) -> Shape:
        """A named tuple is a record, and also a tuple, which an array fills."""
        table = self._read_record(record)
        if record in self._recursive or record in self._enclosing:
            return table
        array = _shapes.fixed_tuple([self.read(each.annotation) for each in self._parameters_of(record)])
        return _shapes.union(
            [table, dataclasses.replace(array, make=lambda value: record(*array.make(value)))]
        )

    def _parameters_of(self, record: Any) -> list[Parameter]:
        return parameters_of(record, {getattr(record, "__name__", ""): record, **self._scope})

    def _read_record(self, record: Any) -> Shape:
        if record in self._enclosing:
            position = self._enclosing.index(record)
            self._recursive.update(self._enclosing[position:])
            return self._refer_to(record).described(like=len(self._enclosing) - position)
        if record in self._records and record not in self._recursive:
            return self._records[record]
        if record in self._records and self._records_read >= _MOST_RECORDS:
            return self._refer_to(record)
        self._records_read += 1
        self._enclosing.append(record)
        signature = Signature(self._parameters_of(record), self)
        self._enclosing.pop()
        constructor = dict if isinstance(record, Nested) else record

        def spell(value: Any) -> Any:
            if isinstance(value, _Fresh) and value.record is record:
                return signature.spell({})
            if is_typed_dict(record) and type(value) is dict and value.keys() <= signature.named.keys():
                return signature.spell(value)
            if type(value) is not record:
                raise NoSpellingError
            names = (parameter.attribute or name for name, (parameter, _) in signature.named.items())
            return signature.spell({name: getattr(value, name, EMPTY) for name in names})

        description = {"type": "table", **signature.describe()}
        self._records[record] = Shape(
            description, lambda value: constructor(**signature.convert(value)), spell
        )
        return self._records[record]

    def _refer_to(self, record: Any) -> Shape:
        """Returns the shape of a table that is made as the record is, whose own shape may not be complete yet."""

        def make(value: Any) -> Any:
            # To the engine such a table is a union of one member.
            return self._records[record].make(value.value if isinstance(value, Chosen) else value)

        def spell(value: Any) -> Any:
            if record in self._enclosing:  # A default that holds its own record would have no end.
                raise NoSpellingError
            return self._records[record].spell(value)

        return Shape({"type": "table"}, make, spell)


def _distance_from_text(description: Description) -> int:
    """Ranks the members of a union that would take the same value: an enum of numbers, text, an enum, a path."""
    if "choices" in description:
        return 2 if description["type"] == "string" else 0
    if description["type"] == "path":
        return 3
    inner = [description["values"]] if "values" in description else description.get("members", [])
    return max(map(_distance_from_text, inner), default=1) if "params" not in description else 1


def _admits_plain_values(base: type) -> bool:
    """Tells a class that a plain value belongs to, such as Hashable, or can stand in for, such as OrderedDict."""
    if base in (Any, complex):
        return True
    if getattr(base, "_is_protocol", False):  # Most protocols refuse issubclass.
        methods = inspect.getmembers(
            base, lambda each: inspect.isfunction(each) or isinstance(each, property)
        )
        members = [*dict(methods), *inspect.get_annotations(base)]
        return any(all(hasattr(plain, member) for member in members) for plain in _PLAIN)
    return issubclass(base, (*_PLAIN, abc.Mapping, abc.Sequence)) or any(
        issubclass(each, base) for each in _PLAIN
    )


def _is_known_to_pydantic(base: type) -> bool:
    """Tells a class that pydantic makes from a plain value, such as timedelta."""
    try:
        sys.modules["pydantic"].TypeAdapter(base)
    except Exception:  # noqa: BLE001 - a class can bring its own code for pydantic
        return False
    return True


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
