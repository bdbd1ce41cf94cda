"""Setting an object's attributes for the length of a block."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def temporarily(holder: object, **attributes: Any) -> Iterator[None]:
    """It passes over the holder's own `__setattr__`, since that of torch's loader refuses a new dataset."""
    before = {name: getattr(holder, name) for name in attributes}
    try:
        for name, value in attributes.items():
            object.__setattr__(holder, name, value)
        yield
    finally:
        for name, value in before.items():
            object.__setattr__(holder, name, value)
