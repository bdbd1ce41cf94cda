"""The parameters of a function, a class or a record, in one form."""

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
"""The default of a parameter that may be left out, and has no one value to stand in for it."""


@dataclasses.dataclass
class Parameter:
    name: str
    annotation: Any
    default: Any = EMPTY
    kind: Any = inspect.Parameter.KEYWORD_ONLY
    doc: str | None = None
    factory: Callable[..., Any] | None = None
    """Makes the default, which is then COMPUTED."""
    fallback: Callable[[], Any] | None = None
    """Makes the default, where the signature has a pydantic Field in its place."""
    unresolved: str | None = None
    """Why the annotation could not be evaluated."""
    aliases: tuple[str, ...] = ()
    """The keys under which a config may write it, if those are not just its name."""
    attribute: str | None = None
    """Where a record keeps the value, if that is not under the name."""
    is_pydantic: bool = False
    """Whether pydantic converts the value, so that it may make a class from a plain value."""

    @property
    def keys(self) -> tuple[str, ...]:
        return self.aliases or (self.name,)


@dataclasses.dataclass(eq=False)
class Nested:
    """The annotation of a table that has no class of its own, which pydantic's AliasPath reaches into."""

    parameters: list[Parameter]


def is_model(thing: Any) -> bool:
    """Tells a pydantic model, without importing pydantic."""
    return isinstance(thing, type) and hasattr(thing, "model_json_schema") and hasattr(thing, "model_fields")


def is_typed_dict(thing: Any) -> bool:
    """Unlike typing.is_typeddict, this also tells those of typing_extensions."""
    return isinstance(thing, type) and issubclass(thing, dict) and hasattr(thing, "__required_keys__")


def is_named_tuple(thing: Any) -> bool:
    return isinstance(thing, type) and issubclass(thing, tuple) and hasattr(thing, "_fields")


def is_record(thing: Any) -> bool:
    """Tells a class that a plain table fills."""
    has_fields = hasattr(thing, "__dataclass_fields__") or hasattr(thing, "__attrs_attrs__")
    return (
        (isinstance(thing, type) and has_fields)
        or is_model(thing)
        or is_typed_dict(thing)
        or is_named_tuple(thing)
    )


def parameters_of(function: Any, scope: Mapping[str, Any]) -> list[Parameter]:
    """Returns the parameters. Scope has local names that annotations in quotes may use."""
    if isinstance(function, Nested):
        return function.parameters
    if is_model(function):
        return _parameters_of_model(function.model_fields, function.model_config)
    if isinstance(function, type) and "__pydantic_fields__" in vars(
        function
    ):  # It is a dataclass of pydantic.
        dataclass: Any = function
        fields = {
            name: field for name, field in dataclass.__pydantic_fields__.items() if field.init is not False
        }
        return _parameters_of_model(fields, getattr(dataclass, "__pydantic_config__", {}))
    if is_typed_dict(function):
        return [_key_of_typed_dict(function, name, scope) for name in function.__annotations__]
    parameters = []
    for name, written in inspect.signature(function).parameters.items():
        parameter = Parameter(name, Any, written.default, written.kind)
        if isinstance(function, type):
            _take_factory(parameter, function)
        if written.annotation is not EMPTY:
            _evaluate(
                parameter, written.annotation, _globals_of(function, parameter.attribute or name), scope
            )
        if type(written.default).__name__ == "FieldInfo":
            _take_field(parameter, written.default)
        if _wrapper_of(parameter.annotation) == "Unpack" and written.kind is written.VAR_KEYWORD:
            parameters += parameters_of(typing.get_args(parameter.annotation)[0], scope)
        else:
            parameters.append(parameter)
    return parameters


def _take_factory(parameter: Parameter, record: type) -> None:
    """Reads what the signature of a dataclass or an attrs class leaves out."""
    field = getattr(record, "__dataclass_fields__", {}).get(parameter.name)
    # A constructor that is written by hand has defaults of its own.
    if field and type(parameter.default).__module__ == "dataclasses":
        parameter.factory = field.default_factory
    for attribute in getattr(record, "__attrs_attrs__", ()):
        if parameter.name == (getattr(attribute, "alias", None) or attribute.name.lstrip("_")):
            parameter.attribute = attribute.name
            parameter.factory = getattr(attribute.default, "factory", None)
    if parameter.factory:
        parameter.default = COMPUTED


def _wrapper_of(annotation: Any) -> str:
    """Returns the name of a form such as NotRequired, which typing and typing_extensions may each define."""
    return getattr(typing.get_origin(annotation), "_name", "")


def _key_of_typed_dict(record: Any, name: str, scope: Mapping[str, Any]) -> Parameter:
    parameter = Parameter(name, Any, EMPTY if name in record.__required_keys__ else COMPUTED)
    _evaluate(parameter, record.__annotations__[name], _globals_of(record, name), scope)

    def unwrap(annotation: Any) -> Any:
        arguments = typing.get_args(annotation)
        if typing.get_origin(annotation) is Annotated:
            return Annotated[unwrap(arguments[0]), *arguments[1:]]
        wrapper = _wrapper_of(annotation)
        if wrapper in ("Required", "NotRequired"):  # __required_keys__ misses those that are in quotes.
            parameter.default = EMPTY if wrapper == "Required" else COMPUTED
        return unwrap(arguments[0]) if wrapper in ("Required", "NotRequired", "ReadOnly") else annotation

    parameter.annotation = unwrap(parameter.annotation)
    return parameter


def _parameters_of_model(fields: Mapping[str, Any], config: Mapping[str, Any]) -> list[Parameter]:
    parameters: list[Parameter] = []
    for name, field in fields.items():
        alias = field.validation_alias
        # Stored fingerprints know the parameter by this name, whichever keys pydantic accepts.
        parameter = Parameter(alias if isinstance(alias, str) else name, field.annotation)
        _take_field(parameter, field)
        parameter.fallback = None  # A model knows its own defaults.
        parameter.attribute = name
        parameter.is_pydantic = True
        paths = _paths_of_field(name, alias, config)
        keys = [path[0] for path in paths if len(path) == 1]
        deep = [path for path in paths if len(path) > 1]
        if deep and len(paths) > 1:  # No one place must have the value, and none has the default.
            parameter.default, parameter.factory = COMPUTED, None
        if keys := [key for key in keys if not any(key in each.keys for each in parameters)]:
            parameters.append(dataclasses.replace(parameter, aliases=tuple(keys)))
        for path in deep:
            _place(parameter, path, parameters)
    if config.get("extra") == "allow":
        parameters.append(Parameter("**", Any, kind=inspect.Parameter.VAR_KEYWORD))
    return parameters


def _paths_of_field(name: str, alias: Any, config: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    """Returns the key paths at which pydantic looks for the value of a field."""
    if alias is None or config.get("validate_by_alias") is False:
        return [(name,)]
    paths = [tuple(getattr(choice, "path", [choice])) for choice in getattr(alias, "choices", [alias])]
    if config.get("validate_by_name", config.get("populate_by_name")):
        paths.append((name,))
    return list(dict.fromkeys(paths))


def _place(parameter: Parameter, path: tuple[Any, ...], parameters: list[Parameter]) -> None:
    """Adds a parameter at a key path, with the tables that lead to it. An array on the way takes any items."""
    key, *rest = path
    holder = next((each for each in parameters if key in each.keys), None)
    if holder is None and not rest:
        parameters.append(dataclasses.replace(parameter, name=key))
    elif holder is None and isinstance(rest[0], int):
        parameters.append(Parameter(key, list, EMPTY if parameter.default is EMPTY else COMPUTED))
    elif holder is None:
        parameters.append(Parameter(key, Nested([])))
        _place(parameter, path, parameters)
    elif rest and isinstance(holder.annotation, Nested):
        _place(parameter, tuple(rest), holder.annotation.parameters)


def _take_field(parameter: Parameter, field: Any) -> None:
    parameter.annotation = Annotated[parameter.annotation, field]
    parameter.doc = field.description
    if field.is_required():
        parameter.default = EMPTY
        return
    parameter.factory = field.default_factory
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
    if is_record(function):
        owners = (base for base in function.__mro__ if parameter in inspect.get_annotations(base))
        function = next(owners, function)
    elif isinstance(function, type):
        function = inspect.getattr_static(function, "__init__")
    function = inspect.unwrap(function)
    module = sys.modules.get(getattr(function, "__module__", ""))
    names: dict[str, Any] = getattr(function, "__globals__", None) or getattr(module, "__dict__", {})
    return names
