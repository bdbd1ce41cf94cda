"""What Thinc's own components need from the schedules that the engine builds. Thinc is never imported here."""

from typing import Any


def is_schedule(annotation: type) -> bool:
    return (annotation.__module__, annotation.__name__) == ("thinc.schedules", "Schedule")


def is_generator(annotation: Any) -> bool:
    """Tells the older form of a schedule. In a union it adds nothing that a config could write."""
    return getattr(annotation, "__module__", "") == "thinc.types" and annotation.__name__ == "Generator"


def as_schedule(schedule_class: Any, built: Any) -> Any:
    """Wraps a schedule of the engine in Thinc's class, since Thinc's optimizers accept no other."""
    if not hasattr(built, "observe"):
        return built
    return schedule_class(built.path, _Rates(built))


class _Rates:
    """Thinc passes its last score with every call, and the engine wants each score once."""

    def __init__(self, schedule: Any) -> None:
        self._schedule = schedule
        self._scored_step: int | None = None

    def __call__(
        self, _: Any, step: int, *, last_score: tuple[int, float] | None = None, **extra: Any
    ) -> Any:
        if last_score is not None and last_score[0] != self._scored_step:
            self._schedule.observe(*last_score)
            self._scored_step = last_score[0]
        return self._schedule(step)
