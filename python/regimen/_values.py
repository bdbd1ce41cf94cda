"""A config's values as Python objects."""

import functools
import operator
from typing import Any


def decode(reply: dict[str, Any]) -> dict[str, Any]:
    """Return the table in a reply of the method values, with real dates, nan and inf."""
    for places, read in ((reply["floats"], float), (reply["times"], parse_time)):
        for *outer, last in places:
            container = functools.reduce(operator.getitem, outer, reply["value"])
            container[last] = read(container[last])
    return dict(reply["value"])


def parse_time(text: str) -> object:
    """Read a date, a time of day or both, as the engine prints them."""
    import datetime

    if "T" in text:
        return datetime.datetime.fromisoformat(text)
    if ":" in text:
        return datetime.time.fromisoformat(text)
    return datetime.date.fromisoformat(text)
