"""Notices what Lightning does with a loader or a scheduler, outside `regimen.lightning.Callback`.

Lightning tells these objects nothing about itself, so the checks look at who is calling.
They import nothing of Lightning.
"""

import inspect
from collections.abc import Iterator
from types import FrameType

_ADVICE = "add regimen.lightning.Callback(config) to the Trainer's callbacks"
_PACKAGES = ("lightning.pytorch.", "pytorch_lightning.", "lightning.fabric.", "lightning_fabric.")


def refuse_bare_loader() -> None:
    """Raise if Lightning's training loop iterates the loader itself, which the callback never lets it do."""
    for frame in _lightning_callers():
        # Lightning's loops for evaluation fetch elsewhere, and need no callback.
        if frame.f_code.co_qualname == "_TrainingEpochLoop.advance":
            raise RuntimeError(f"Lightning would lose this loader's place and its epochs' lengths; {_ADVICE}")


def refuse_steps_by_epoch() -> None:
    """Raise if Lightning steps the scheduler once an epoch, as it does by default."""
    for frame in _lightning_callers():
        if frame.f_code.co_name == "_update_learning_rates" and frame.f_locals.get("interval") == "epoch":
            raise RuntimeError(
                f"Lightning moves this scheduler once an epoch, but it counts steps; {_ADVICE}"
            )


def is_lightnings_epoch() -> bool:
    """Tell whether Lightning is setting the epoch. Fabric's count starts at 0 in a resumed job too."""
    return any(frame.f_code.co_name == "_set_sampler_epoch" for frame in _lightning_callers())


def _lightning_callers() -> Iterator[FrameType]:
    """Yield the callers of this package, for as long as they are Lightning's own functions."""
    frame = inspect.currentframe()
    while frame is not None and _module_of(frame).startswith("regimen.torch."):
        frame = frame.f_back
    while frame is not None and _module_of(frame).startswith(_PACKAGES):
        yield frame
        frame = frame.f_back


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
