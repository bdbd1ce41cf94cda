"""Telling the default factories that always make the same value, which a declaration can then state.

The other factories are never called ahead of time. One may read a secret from the environment, draw from a
seeded random stream, or read the clock, which would give every process another fingerprint.
"""

import dis
import enum
import functools
import inspect
import types
from typing import Any

from ._parameters import is_model, is_record, parameters_of

_DATA = (types.NoneType, int, float, str, list, tuple, dict, set, frozenset, range, enum.Enum)
_PURE_MODULES = {"builtins", "collections", "copy", "dataclasses", "functools", "math"}
_IMPURE_BUILTINS = {"open", "input", "print", "next", "id", "hash", "eval", "exec", "globals", "__import__"}
_HOOKS = ("__post_init__", "__attrs_post_init__", "model_post_init")


def is_constant(thing: Any, seen: tuple[Any, ...] = ()) -> bool:
    """Reports whether a function, or a thing that its code names, leads only to data and pure functions."""
    if any(thing is each for each in seen) or isinstance(thing, (*_DATA, types.ModuleType)):
        return True  # Of a module, only the attributes that the code names count.
    parts = _parts_of(thing)
    return parts is not None and all(is_constant(part, (*seen, thing)) for part in parts)


def has_own_constructor(record: Any) -> bool:
    """Tells a model that may not have the defaults of its fields, as a BaseSettings reads the environment."""
    return is_model(record) and record.__init__.__module__ != "pydantic.main"


def _parts_of(thing: Any) -> list[Any] | None:
    """Returns all that calling or using a thing depends on, or None if that is unknown."""
    if isinstance(thing, functools.partial):
        return [thing.func, *thing.args, *thing.keywords.values()]
    if is_record(thing):
        if has_own_constructor(thing):
            return None
        factories = [parameter.factory for parameter in parameters_of(thing, {})]
        return factories + [getattr(thing, hook, None) for hook in _HOOKS]
    if is_record(type(thing)) or isinstance(thing, enum.EnumType):
        return []
    if inspect.ismethod(thing):
        return [thing.__func__, thing.__self__]
    if getattr(thing, "__module__", None) in _PURE_MODULES:
        return None if getattr(thing, "__name__", "") in _IMPURE_BUILTINS else []
    if inspect.isbuiltin(thing) and isinstance(thing.__self__, (list, dict)):  # It is like DEFAULTS.copy.
        return [] if thing.__name__ == "copy" else None
    return _named_by(thing) if inspect.isfunction(thing) else None


def _named_by(function: Any) -> list[Any] | None:
    codes = [function.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    if any(each.opname in ("IMPORT_NAME", "STORE_GLOBAL") for code in codes for each in dis.Bytecode(code)):
        return None
    names = {name for code in codes for name in code.co_names}
    visible = function.__builtins__ | function.__globals__
    loaded = {each.argval for code in codes for each in dis.Bytecode(code) if each.opname == "LOAD_GLOBAL"}
    parts = [visible[name] for name in loaded if name in visible]
    parts += [cell.cell_contents for cell in function.__closure__ or ()]
    parts += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for part in parts:
        if inspect.ismodule(part) or is_record(part) or is_record(type(part)):
            attributes = (getattr(part, name, None) for name in names)
            parts += [each for each in attributes if not any(each is known for known in parts)]
    return parts
