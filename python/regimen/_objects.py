"""Handles of the objects that live in the engine."""

from __future__ import annotations

from typing import Any, Protocol

from ._parts import Parts
from ._session import Session


class Core(Protocol):
    """What the objects of a config hold in its place, since it holds them."""

    job: Any
    """The config's `Job`, or None until `job_of` has made it."""

    def config(self) -> Owner: ...


class Owner(Protocol):
    """What the objects of a config need from it. `regimen.Config` is the only one."""

    _session: Session
    _parts: Parts
    _built: dict[object, Any]
    """The handles by registry and key path, and the objects of Python blocks by key path."""

    @property
    def _core(self) -> Core: ...

    @property
    def _warned(self) -> frozenset[tuple[str, str]]:
        """The code and the key path of each warning that loading gave."""

    def _handle(self, defining_path: str, registry: str) -> Built:
        """Return the one handle of a block."""


class Built:
    """A block that the engine has built. It stays usable after its config is dropped.

    `path` is the key path that defines the block.
    """

    def __init__(self, config: Owner, path: str, registry: str) -> None:
        self._core = config._core
        self.path = path
        self._registry = registry
        self._session = config._session

    @property
    def config(self) -> Owner:
        return self._core.config()

    def _call(self, method: str, /, **params: Any) -> Any:
        """Call a method of the engine for this block."""
        return self._session.call(method, path=self.path, **params)

    def __repr__(self) -> str:
        return f"<regimen.{type(self).__name__} at {self.path!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _handle_again, (self.config, self.path, self._registry)


def _handle_again(config: Owner, path: str, registry: str) -> Built:
    """Return the handle of an unpickled config. Stored pickles name this function."""
    return config._handle(path, registry)
