"""The exceptions and warnings of the package."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

_Record = TypeVar("_Record")


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """One mistake in a config. Its text, `report`, shows the line with the place underlined."""

    file: str
    line: int
    column: int
    severity: str
    code: str
    path: str
    message: str
    hint: str = ""
    report: str = ""

    def __str__(self) -> str:
        return self.report or f"{self.file}:{self.line}:{self.column}: {self.message}"


class ConfigError(ValueError):
    """All the mistakes of a config. Its text is their report, and `diagnostics` has each as data."""

    __module__ = "regimen"

    def __init__(self, report: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(report)
        self.diagnostics = list(diagnostics)


class StateError(ValueError):
    """Saved state that is damaged, too new, or of something else. Nothing has been restored."""

    __module__ = "regimen"


class JobError(ValueError):
    """A job that does not follow its config, such as one whose steps have another size than its run's."""

    __module__ = "regimen"


class EngineError(RuntimeError):
    """The engine cannot answer: its binary is missing or too old, it has died, or the config is closed."""

    __module__ = "regimen"


class ConfigWarning(UserWarning):
    """A setting that works, and may waste the run."""

    __module__ = "regimen"


def record_of(kind: type[_Record], members: Mapping[str, Any]) -> _Record:
    """Fill a dataclass from a reply or a checkpoint. A later release may add members, so others are let through."""
    return kind(**{field.name: members[field.name] for field in fields(kind)})  # type: ignore[arg-type]


def diagnostics_of(reply: list[dict[str, Any]]) -> list[Diagnostic]:
    return [record_of(Diagnostic, each) for each in reply]


def exception_of(error: dict[str, Any]) -> Exception:
    """Return the exception for the error of a reply."""
    message, data = error["message"], error["data"]
    if data["kind"] == "config":
        return ConfigError(message, diagnostics_of(data["diagnostics"]))
    classes: dict[str, type[Exception]] = {"state": StateError, "job": JobError, "value": ValueError}
    return classes.get(data["kind"], EngineError)(message)
