"""The file that regimen adds to each of the Trainer's checkpoints."""

import functools
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from regimen import _state
from regimen._errors import StateError

_FILE_NAME = "regimen.json"

# torch tries its own ways of loading first. No two ways may have the same number.
_LAST_PRIORITY = 7347


@dataclass(frozen=True)
class Saved:
    """What the Trainer does not save itself. The names of the fields are those in the file."""

    step: int = 0
    """The Trainer's `global_step`."""
    scored_step: int = 0
    """The step of the schedule's latest score, or 0 if it has had none."""
    loader: dict[str, Any] | None = None
    """The loader's state before that step, or None if the batches were the Trainer's own."""
    configs: list[dict[str, Any]] = field(default_factory=list)
    """The rest of the state of the sampler's config, and then of the schedule's if that is another."""
    scheduler_lag: int = 0
    """The Trainer's step at which the scheduler started anew, or 0."""


def write(folder: str, saved: Saved) -> None:
    """Add the file to a checkpoint."""
    Path(folder, _FILE_NAME).write_text(json.dumps(_state.pack(asdict(saved))), encoding="utf-8")


def read(folder: str) -> Saved:
    """Return what a checkpoint holds."""
    path = Path(folder, _FILE_NAME)
    try:
        fields = _state.unpack(json.loads(path.read_text(encoding="utf-8")))
    except FileNotFoundError:
        raise StateError(
            f"the checkpoint {folder} has no {_FILE_NAME}, so it was saved with save_only_model or by another "
            "trainer, and cannot be resumed; load its weights into the model, and train without resuming"
        ) from None
    except ValueError as error:
        raise StateError(f"{path} cannot be read: {error}") from error
    match fields:
        case {
            "step": int(step),
            "scored_step": int(scored_step),
            "loader": dict() | None as loader,
            "configs": list(configs),
        } if type(lag := fields.get("scheduler_lag", 0)) is int:
            return Saved(step, scored_step, loader, configs, lag)
    raise StateError(f"{path} is not the state of a regimen.transformers.Trainer")


@functools.cache
def allow_numbered_cpu() -> None:
    """Let `torch.load` take the device "cpu:0", which the Trainer asks for when it resumes on several CPU ranks."""

    def restore(storage: Any, location: str) -> Any:
        return storage if location.startswith("cpu:") else None

    torch.serialization.register_package(_LAST_PRIORITY, lambda storage: None, restore)
