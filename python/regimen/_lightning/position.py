"""Where a fit stands, and how to make Lightning go on from there.

Lightning guesses from its counters which hook wrote a checkpoint. Its guess drops the rest of an epoch
that `max_steps` cut short, and skips a validation that was due. So a checkpoint holds a `Position` too,
and the counters are written anew from that before Lightning reads them.
"""

from dataclasses import dataclass, replace
from typing import Any, Self


@dataclass(frozen=True)
class Position:
    """A place between two optimizer steps. The names of the fields are stored in checkpoints."""

    epoch: int
    #: The batches of this epoch that each rank has trained on.
    batches: int
    #: The batches of all epochs that each rank has trained on.
    total_batches: int
    #: The value of `accumulate_grad_batches` that these batches were counted under.
    accumulate: int
    #: Whether Lightning has no batch left to take from this epoch.
    exhausted: bool
    #: Whether a validation has run since the last step.
    validated: bool

    def accumulating(self, accumulate: int) -> Self:
        """Count the same steps under another accumulation, since Lightning steps at its multiples."""
        if accumulate == self.accumulate:
            return self
        steps = -(-self.batches // self.accumulate)
        batches = steps * accumulate
        total_batches = self.total_batches * accumulate // self.accumulate
        return replace(self, batches=batches, total_batches=total_batches, accumulate=accumulate)

    def next_epoch(self) -> Self:
        """Return the start of the epoch after this one."""
        return replace(self, epoch=self.epoch + 1, batches=0, exhausted=False, validated=True)


def rewrite_progress(fit_loop: dict[str, Any], position: Position) -> None:
    """Set the counters in a checkpoint's state of the fit loop to a position."""
    epochs = _counter(position.epoch, in_progress=position.batches > 0)
    fit_loop["epoch_progress"] = {"total": epochs, "current": dict(epochs)}
    fit_loop["epoch_loop.batch_progress"] = batch_progress_at(position)
    # Before its first step, a resumed fit runs a validation that is due only if one seems to be under way.
    fit_loop["epoch_loop.val_loop.batch_progress"] = {
        "total": _counter(0, in_progress=not position.validated),
        "current": _counter(0),
        "is_last_batch": False,
    }


def batch_progress_at(position: Position) -> dict[str, Any]:
    """Return the state of Lightning's counter of batches at a position."""
    return {
        "total": _counter(position.total_batches),
        "current": _counter(position.batches),
        "is_last_batch": position.exhausted,
    }


def _counter(done: int, *, in_progress: bool = False) -> dict[str, int]:
    begun = done + 1 if in_progress else done
    return {"ready": begun, "started": begun, "processed": done, "completed": done}
