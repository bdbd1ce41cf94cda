"""The parameters of a function, a class, a dataclass or a pydantic model, in one form."""

import dataclasses
import functools
import inspect
import sys
import types
import typing
from collections.abc import Callable, Mapping
from typing import Annotated, Any

EMPTY: Any = inspect.Parameter.empty
COMPUTED: Any = object()
"""The default of a parameter for which a factory makes one."""


@dataclasses.dataclass
class Parameter:
    name: str
    annotation: Any
    default: Any = EMPTY
    kind: Any = inspect.Parameter.KEYWORD_ONLY
    doc: str | None = None
    fallback: Callable[[], Any] | None = None
    """Makes the default, where the signature has a pydantic Field in its place."""
    unresolved: str | None = None
    """Why the annotation could not be evaluated."""


def is_model(thing: Any) -> bool:
    """Tells a pydantic model, without importing pydantic."""
    return isinstance(thing, type) and hasattr(thing, "model_json_schema") and hasattr(thing, "model_fields")


def is_record(thing: Any) -> bool:
    """Tells a class that a plain table fills."""
    return is_model(thing) or (isinstance(thing, type) and dataclasses.is_dataclass(thing))


def parameters_of(function: Any, scope: Mapping[str, Any]) -> list[Parameter]:
    """Returns the parameters. Scope has local names that annotations in quotes may use."""
    if is_model(function):
        return _parameters_of_model(function)
    fields = getattr(function, "__dataclass_fields__", {}) if isinstance(function, type) else {}
    parameters = []
    for name, written in inspect.signature(function).parameters.items():
        parameter = Parameter(name, Any, written.default, written.kind)
        if name in fields and fields[name].default_factory is not dataclasses.MISSING:
            parameter.default = COMPUTED
        if written.annotation is not EMPTY:
            _evaluate(parameter, written.annotation, _globals_of(function, name), scope)
        if type(written.default).__name__ == "FieldInfo":
            _take_field(parameter, written.default)
        parameters.append(parameter)
    return parameters


def _parameters_of_model(model: Any) -> list[Parameter]:
    parameters = []
    for name, field in model.model_fields.items():
        alias = field.validation_alias
        parameter = Parameter(alias if isinstance(alias, str) else name, field.annotation)
        _take_field(parameter, field)
        parameter.fallback = None  # A model knows its own defaults.
        parameters.append(parameter)
    if model.model_config.get("extra") == "allow":
        parameters.append(Parameter("**", Any, kind=inspect.Parameter.VAR_KEYWORD))
    return parameters


def _take_field(parameter: Parameter, field: Any) -> None:
    parameter.annotation = Annotated[parameter.annotation, field]
    parameter.doc = field.description
    if field.is_required():
        parameter.default = EMPTY
        return
    parameter.default = COMPUTED if field.default_factory else field.default
    parameter.fallback = functools.partial(field.get_default, call_default_factory=True)


def _evaluate(parameter: Parameter, annotation: Any, names: dict[str, Any], scope: Mapping[str, Any]) -> None:
    """Evaluates one annotation alone, so that a name imported only for type checkers spoils no other."""
    if type(annotation) is not type:
        holder = types.SimpleNamespace(__annotations__={"it": annotation})
        try:
            annotation = typing.get_type_hints(holder, names, dict(scope), include_extras=True)["it"]
        except (NameError, AttributeError, TypeError, SyntaxError) as error:
            parameter.unresolved = str(error)
            return
    parameter.annotation = annotation.type if isinstance(annotation, dataclasses.InitVar) else annotation


def _globals_of(function: Any, parameter: str) -> dict[str, Any]:
    """Returns the names of the module in which a parameter's annotation was written."""
    while isinstance(function, functools.partial):
        function = function.func
    if isinstance(function, type) and dataclasses.is_dataclass(function):
        owners = (base for base in function.__mro__ if parameter in inspect.get_annotations(base))
        function = next(owners, function)
    elif isinstance(function, type):
        function = inspect.getattr_static(function, "__init__")
    function = inspect.unwrap(function)
    module = sys.modules.get(getattr(function, "__module__", ""))
    names: dict[str, Any] = getattr(function, "__globals__", None) or getattr(module, "__dict__", {})
    return names
