"""A config's values as Python objects."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def decode(reply: dict[str, Any]) -> Any:
    """Return the value in a reply of the method values, with real dates, nan and inf."""
    holder = [reply["value"]]
    for place in reply["floats"]:
        _convert(holder, [0, *place], float)
    for place in reply["times"]:
        _convert(holder, [0, *place], parse_time)
    return holder[0]


def _convert(container: Any, place: list[str | int], read: Callable[[str], object]) -> None:
    for key in place[:-1]:
        container = container[key]
    container[place[-1]] = read(container[place[-1]])


def parse_time(text: str) -> object:
    """Read a date, a time of day or both, as the engine prints them."""
    import datetime

    if "T" in text:
        return datetime.datetime.fromisoformat(text)
    if ":" in text:
        return datetime.time.fromisoformat(text)
    return datetime.date.fromisoformat(text)


def encode_float(number: float) -> float | str:
    """Return a number as the engine reads it. JSON has no nan and no inf; `float` reads both forms back."""
    number = float(number)
    return number if number - number == 0 else repr(number)
