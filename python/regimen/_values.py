"""A config's values as Python objects."""

import functools
import operator
from typing import Any

from ._errors import exception_of


def decode(reply: dict[str, Any], *, marks_unknown: bool = False) -> Any:
    """Return the value in a reply of the method values, with real dates, nan and inf."""

    def change(place: list[Any], read: Any) -> None:
        *outer, last = "value", *place
        container = functools.reduce(operator.getitem, outer, reply)
        container[last] = read(container[last])

    for places, read in ((reply["floats"], float), (reply["times"], parse_time)):
        for place in places:
            change(place, read)
    for unknown in reply["unknown"] if marks_unknown else ():
        change(unknown["place"], lambda _, why=unknown["why"]: exception_of(why))
    return reply["value"]


def parse_time(text: str) -> object:
    """Read a date, a time of day or both, as the engine prints them."""
    import datetime

    if "T" in text:
        return datetime.datetime.fromisoformat(text)
    if ":" in text:
        return datetime.time.fromisoformat(text)
    return datetime.date.fromisoformat(text)
