"""The process's registries of components written in Python."""

import inspect
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any, NamedTuple, TypeVar, overload

from ._signature import Component, toml

_Function = TypeVar("_Function", bound=Callable[..., Any])

# These repeat the engine's rules for names, so that a mistake is raised at the line that registers.
_REGISTRY_NAME = r"(?!extends$)[A-Za-z_][A-Za-z0-9_-]*"
_VERSIONED_NAME = r"([A-Za-z0-9_][A-Za-z0-9_-]*\.)+v(0|[1-9][0-9]*)"
_ADOPTED_NAME = r"\w[\w.-]*"

_lock = threading.RLock()
_registered: dict[str, dict[str, Component]] = {}
_catalogues: list[tuple[str, Any]] = []
_adopted: dict[tuple[str, str], Component] = {}
# By registry and name, what modules offer. A name becomes an adopted component when it is first needed.
_offers: dict[str, dict[str, "_Offer"]] = {}
_plugins_are_loaded = False


class _Offer(NamedTuple):
    module: ModuleType
    partial: tuple[str, ...]


class Registry:
    """One kind of component, such as optimizers. All registries of one name in a process are the same."""

    def __init__(self, name: str) -> None:
        if not re.fullmatch(_REGISTRY_NAME, name):
            raise ValueError(
                f'{name!r} is no name for a registry: use letters, digits, _ and -, and not "extends"'
            )
        self.name = name
        with _lock:
            _registered.setdefault(name, {})

    def __repr__(self) -> str:
        return f"Registry({self.name!r})"

    @overload
    def register(
        self, name: str, *, given: Iterable[str] = (), partial: Iterable[str] = ()
    ) -> Callable[[_Function], _Function]: ...

    @overload
    def register(
        self, name: str, function: _Function, *, given: Iterable[str] = (), partial: Iterable[str] = ()
    ) -> _Function: ...

    def register(
        self, name: str, function: Any = None, *, given: Iterable[str] = (), partial: Iterable[str] = ()
    ) -> Any:
        """Registers a function or a class under a versioned name, or returns a decorator that does.

        Its signature says what a block may set. `given` names the parameters that the caller of
        `Config.build` passes, and that a config may not set. With `partial`, a block builds to a callable
        that takes those parameters, as Lightning's `configure_optimizers` needs.
        """
        if not isinstance(name, str) or not re.fullmatch(_VERSIONED_NAME, name):
            raise ValueError(f'{name!r} is no versioned name, such as "adamw.v1"')
        given_names, partial_names = _names(given), _names(partial)
        # Annotations in quotes may name a class that is local to the function that registers.
        caller = sys._getframe(1)
        scope = {} if caller.f_locals is caller.f_globals else dict(caller.f_locals)

        def add(function: _Function) -> _Function:
            _add(Component(self.name, name, function, given=given_names, partial=partial_names, scope=scope))
            return function

        return add if function is None else add(function)

    def register_module(self, module: ModuleType, *, partial: Iterable[str] = ()) -> None:
        """Offers the classes and functions of a module under their own names, such as "AdamW".

        They are those of its `__all__`, or else the public ones that it or its submodules define. `partial`
        applies to each that has such a parameter. One is looked at only when a config first names it.
        """
        if not inspect.ismodule(module):
            raise TypeError(f"register_module takes a module, but got {module!r}")
        offer = _Offer(module, _names(partial))
        names = [name for name in _public_names(module) if re.fullmatch(_ADOPTED_NAME, name)]
        with _lock:
            offers = _offers.setdefault(self.name, {})
            for name in offers.keys() & names:
                first = offers[name].module
                if first.__name__ != module.__name__ and getattr(first, name, None) is not getattr(
                    module, name, None
                ):
                    raise ValueError(
                        f"{self.name}/{name} is offered twice: by {first.__name__} and by {module.__name__}"
                    )
                _adopted.pop((self.name, name), None)
            offers.update(dict.fromkeys(names, offer))


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _public_names(module: ModuleType) -> Iterable[str]:
    if hasattr(module, "__all__"):
        return list(module.__all__)
    return [
        name
        for name, thing in vars(module).items()
        if not name.startswith("_")
        and (inspect.isclass(thing) or inspect.isroutine(thing))
        and f"{thing.__module__}.".startswith(f"{module.__name__}.")
    ]


def with_modules() -> list[str]:
    """Returns the registries in which a module offers components."""
    with _lock:
        return sorted(_offers)


def take_from_modules(wanted: Iterable[Iterable[str]] | None = None) -> bool:
    """Makes components of what modules offer under some registries and names, or under all. Reports if any is new."""
    with _lock:
        known = len(_adopted)
        for registry, name in (
            [(each, name) for each in _offers for name in _offers[each]] if wanted is None else wanted
        ):
            offer = _offers.get(registry, {}).get(name)
            if offer is None or (registry, name) in _adopted:
                continue
            function = getattr(offer.module, name, None)
            if not (inspect.isclass(function) or inspect.isroutine(function)):
                del _offers[registry][name]  # The list has submodules and constants too.
                continue
            component = Component(registry, name, function, adopted=True)
            component.partial = tuple(each for each in offer.partial if component.has_parameter(each))
            _adopted[registry, name] = component
        return len(_adopted) > known


def names_in_modules() -> str:
    """Returns declarations, with no parameters, of the names on offer that have no component yet."""
    with _lock:
        return "".join(
            f"[{toml(registry)}.{toml(name)}]\nadopted = true\n"
            for registry, offers in _offers.items()
            for name in offers
            if (registry, name) not in _adopted and name not in _registered.get(registry, {})
        )


def _add(component: Component) -> None:
    if not callable(component.function):
        raise TypeError(f"{component.name} must be a function or a class, but is {component.function!r}")
    _check_given(component)
    with _lock:
        components = _registered.setdefault(component.registry, {})
        first = components.get(component.name)
        if first and not _is_same_definition(first.function, component.function):
            raise ValueError(
                f"{component.registry}/{component.name} is registered twice: "
                f"as {_origin(first.function)} and as {_origin(component.function)}"
            )
        components[component.name] = component


def _check_given(component: Component) -> None:
    if both := {*component.given} & {*component.partial}:
        raise ValueError(f"{component.name} has {min(both)!r} in both given and partial")
    if not component.given and not component.partial:
        return
    parameters = inspect.signature(component.function).parameters.values()
    named = [each.name for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    for name in component.given + component.partial:
        if name not in named and not takes_any:
            option = "given" if name in component.given else "partial"
            raise ValueError(f"{option} names {name!r}, but the parameters of {component.name} are {named}")


def _is_same_definition(first: Any, second: Any, depth: int = 3) -> bool:
    """Tells a function from itself as a notebook's cell, or a reloaded module, defines it again.

    The closures of one factory have one name and one code, and differ only in what they have captured.
    A closure can capture itself, so captured functions are followed only to some `depth`.
    """
    if first is second:
        return True
    if _origin(first) != _origin(second) or "<lambda>" in _origin(first):
        return False
    if inspect.isclass(first) and inspect.isclass(second):
        first = vars(first).get("__init__")
        second = vars(second).get("__init__")
    is_one_code = inspect.isfunction(first) and first.__code__ is getattr(second, "__code__", None)
    if not is_one_code or depth == 0:
        return True
    return all(_is_same_value(a, b, depth - 1) for a, b in zip(_captured(first), _captured(second)))


def _captured(function: Any) -> list[Any]:
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:  # The factory has not assigned this variable yet, so the rest cannot be compared.
            break
    return values


def _is_same_value(first: Any, second: Any, depth: int) -> bool:
    if inspect.isfunction(first) or inspect.isclass(first):
        return _is_same_definition(first, second, depth)
    try:
        return first is second or bool(first == second)
    except (ValueError, RuntimeError):  # Arrays and tensors have no single truth.
        return False


def _origin(function: Any) -> str:
    if not hasattr(function, "__qualname__"):
        return repr(function)
    module = str(function.__module__).replace("__mp_main__", "__main__")  # That is a spawned process's name.
    return f"{module}.{function.__qualname__}"


def adopt(registry: Any) -> None:
    """Takes over a `catalogue` registry, or all those of a class such as `thinc.api.registry`.

    Their names need no version. Where a name is also built in or registered, that component wins.
    """
    found = catalogues_in(registry)
    if not found:
        raise TypeError(f"{registry!r} is no catalogue registry, and holds none")
    with _lock:
        _catalogues.extend(each for each in found if each not in _catalogues)


def catalogues_in(holder: Any) -> list[tuple[str, Any]]:
    """Returns catalogue registries with their names. A config calls one by the attribute that holds it."""

    def is_catalogue(thing: Any) -> bool:
        return hasattr(thing, "namespace") and hasattr(thing, "get_all")

    if is_catalogue(holder):
        return [(holder.namespace[-1], holder)]
    return [(name, thing) for name, thing in inspect.getmembers(holder) if is_catalogue(thing)]


def _refresh_adopted() -> None:
    """Reads the catalogues again, since functions may be added to them after `adopt`."""
    for registry, catalogue in _catalogues:
        _registered.setdefault(registry, {})
        for name, function in catalogue.get_all().items():
            known = _adopted.get((registry, name))
            is_usable = callable(function) and re.fullmatch(_ADOPTED_NAME, name)
            if is_usable and (known is None or known.function is not function):
                _adopted[registry, name] = Component(registry, name, function, adopted=True)


def declarations() -> str:
    """Returns the declarations file of every component, or "" if there is no registry."""
    with _lock:
        _refresh_adopted()
        components = dict(_adopted)
        for registry, registered in _registered.items():
            components.update(((registry, name), each) for name, each in registered.items())
        empty = sorted(_registered.keys() - {registry for registry, _ in components})
    tables = [components[key].declaration for key in sorted(components)]
    return "\n".join([f"[{toml(registry)}]\n" for registry in empty] + tables)


def find(registry: str, name: str) -> Component | None:
    """Returns a component. A process that got its config by pickling may have to look for it first."""

    def look() -> Component | None:
        return _registered.get(registry, {}).get(name) or _adopted.get((registry, name))

    if look() is None and not take_from_modules([(registry, name)]):
        load_plugins()
        take_from_modules([(registry, name)])
        with _lock:
            _refresh_adopted()
    return look()


def load_plugins() -> None:
    """Imports the entry points of the group `regimen.plugins`, unless that has been done.

    A thread that comes meanwhile imports them too, which waits for the first thread's imports. A lock of
    ours could deadlock with Python's locks on modules.
    """
    global _plugins_are_loaded
    if _plugins_are_loaded:
        return
    import importlib.metadata  # Importing it takes longer than loading a config does.

    entry_points = importlib.metadata.entry_points(group="regimen.plugins")
    for entry_point in entry_points:
        try:
            entry_point.load()
        except Exception as error:  # noqa: BLE001 - one broken package must not hide the others
            warnings.warn(f"the plugin {entry_point.value} could not be imported: {error!r}", stacklevel=1)
    _plugins_are_loaded = True
