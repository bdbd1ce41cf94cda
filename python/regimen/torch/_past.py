"""Notices that an edit of the config has changed the steps that a scheduler has taken."""

import math
from collections.abc import Sequence
from typing import Any

from regimen._errors import StateError
from regimen._job.job import job_of
from regimen._schedule import Schedule

# Another way of writing the same schedule may round differently.
_TOLERANCE = 1e-9

_MEND = (
    "the edit has changed steps that were already taken. Undo it, or change only the later steps, as a branch.v1 around the old schedule does; "
    "to go on with a jump, pass reschedule=True"
)


def describe(schedules: Sequence[Schedule], step: int, run: str | None = None) -> dict[str, Any]:
    """Return the members of a state that tell the steps before one: the rates of the last, and the run's counts.

    The rates have neither scales nor the cuts of plateaus, so that a user may change those.
    """
    if not schedules or step == 0 or schedules[0]._session.is_closed:
        return {}
    rates = [float(schedule._call("schedule.uncut", step=step - 1)) for schedule in schedules]
    return {"rates": rates, "counts": job_of(schedules[0].config).counts_at(schedules, step, run)}


def refuse_edit(schedules: Sequence[Schedule], saved: dict[str, Any]) -> None:
    """Raise a StateError if the config describes the saved step otherwise. A state that describes none passes."""
    match saved:
        case {"step": step, "rates": list(rates), "counts": dict(counts)} if all(
            type(r) is float for r in rates
        ):
            now = describe(schedules, step, counts.get("run"))
        case {"rates": _}:
            raise StateError("the state is damaged: its rates or its counts cannot be read")
        case _:
            return
    if not now:
        return
    is_same = len(rates) == len(now["rates"]) and all(
        math.isclose(old, new, rel_tol=_TOLERANCE) for old, new in zip(rates, now["rates"])
    )
    if not is_same:
        raise StateError(
            f"step {step - 1} was taken at the rate {_listed(rates)}, but the config now gives it "
            f"{_listed(now['rates'])}, so {_MEND}"
        )
    for unit in ("samples", "tokens"):
        if unit in counts and now["counts"].get(unit, counts[unit]) != counts[unit]:
            raise StateError(
                f"the first {step} steps had {counts[unit]} {unit}, but the run now gives them "
                f"{now['counts'][unit]}, so {_MEND}"
            )


def _listed(rates: Sequence[float]) -> str:
    return " and ".join(f"{rate:.10g}" for rate in rates)
