"""One job, and how it is handed to another process of its launch."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from .. import _config
from .._binary import find_binary

_HANDOVER = "REGIMEN_LAUNCH"


class UsageError(ValueError):
    """Arguments that cannot start a job."""


class Job(NamedTuple):
    """All that a job's config is loaded from."""

    file: str
    work_dir: str
    project: bool
    use: list[str]
    overrides: list[str]
    output: str = ""
    # Its number among the trials of its launch, and among those of the config's own sweep.
    number: int | None = None
    trial: int | None = None
    # Those of the overrides that tell it from the other trials of a grid.
    settings: tuple[str, ...] = ()
    # If it goes on from a record, all its uses and overrides, also those that the record already holds.
    given: list[str] | None = None

    def source(self, snapshot: dict[str, Any] | None = None) -> dict[str, Any]:
        source = _config.source_of(
            self.file, self.overrides, self.use, self.project, self.trial, self.output or None
        )
        return source | {"job_trial": self.number or 0, "snapshot": snapshot or {"work_dir": self.work_dir}}

    def load(self, snapshot: dict[str, Any] | None = None) -> _config.Config:
        return _config.open_source(find_binary(), self.source(snapshot), parent=None)

    def survey(self) -> dict[str, Any]:
        """Return the engine's help for the config, and the number of its trials. Its mistakes do not matter here."""
        return dict(_config.ask_engine(find_binary(), self.source() | {"help": True})[1])

    def label(self) -> str:
        return f"trial {self.number}" + (f" ({' '.join(self.settings)})" if self.settings else "")


class Handover(NamedTuple):
    """A job as the processes that its launch starts find it: a trial's own, and those of Lightning's other ranks."""

    job: Job
    # The entry point that the job is for, and its arguments.
    entry: str
    arguments: list[str]
    # The file with the texts of the config as it was checked, or "".
    snapshot_file: str = ""
    # The process that has begun the job, or 0.
    owner: int = 0

    def variables(self) -> dict[str, str]:
        return {_HANDOVER: json.dumps(self)}

    @contextlib.contextmanager
    def offered(self) -> Iterator[None]:
        """Let the processes that this one starts meanwhile find the job."""
        before = os.environ.get(_HANDOVER)
        os.environ.update(self.variables())
        try:
            yield
        finally:
            os.environ.pop(_HANDOVER, None)
            if before is not None:
                os.environ[_HANDOVER] = before

    def load(self) -> _config.Config:
        if not self.snapshot_file:
            return self.job.load()
        with open(self.snapshot_file, encoding="utf-8") as file:
            return self.job.load(json.load(file))


def handed_over(entry: str, arguments: list[str]) -> Handover | None:
    """Return the job that this process was started for, or None if it begins a launch."""
    if _HANDOVER not in os.environ:
        return None
    job, *rest = json.loads(os.environ[_HANDOVER])
    handover = Handover(Job(*job), *rest)
    if handover.owner == 0 and handover.entry != entry:
        raise UsageError(
            "each trial starts the script again, so a multirun must be the first entry point that it calls"
        )
    is_other_rank = handover.owner != os.getpid() and (handover.entry, handover.arguments) == (
        entry,
        arguments,
    )
    return handover if handover.owner == 0 or is_other_rank else None
