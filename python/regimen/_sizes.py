"""The sizes of a program's samples, as the engine takes them."""

from __future__ import annotations

import base64
import operator
import sys
from array import array
from collections.abc import Mapping
from typing import Any


def encode_given(sizes: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the sizes for blocks of given.v1, by key path. A number stands for so many samples of size 1."""
    if not isinstance(sizes, Mapping) or not all(isinstance(path, str) for path in sizes):
        raise TypeError(
            'sizes must map the key path of each block to its sizes, as in sizes={"data": lengths}'
        )
    return {path: _encode_any(each) for path, each in sizes.items()}


def _encode_any(given: Any) -> dict[str, Any]:
    if _is_count(given):
        return {"count": operator.index(given)}
    if _is_sequence(given) and isinstance(next(iter(given), None), str):
        if strays := [index for index, label in enumerate(given) if not isinstance(label, str)]:
            raise TypeError(f"the class of sample 0 is text, but that of sample {strays[0]} is not")
        return {"labels": [ascii(str(label)) for label in given]}  # Only which are equal matters.
    return encode(given)


def _is_sequence(sizes: object) -> bool:
    return hasattr(sizes, "__len__") and not isinstance(sizes, str | bytes | Mapping | set | frozenset)


def _is_count(sizes: object) -> bool:
    return hasattr(sizes, "__index__") and not isinstance(sizes, bool) and getattr(sizes, "ndim", 0) == 0


def encode(sizes: Any) -> dict[str, Any]:
    """Return a sequence or an array that has a number, or a row of numbers, for each sample."""
    numbers, dims = _flatten(sizes)
    if sys.byteorder == "big":
        numbers.byteswap()
    return {"sizes": base64.b64encode(numbers).decode("ascii"), "dims": dims}


def _flatten(sizes: Any) -> tuple[array[float], int]:
    """Returns all the sizes in a row, and how many each sample has."""
    if not _is_sequence(sizes):
        raise TypeError(
            f"sizes must be a sequence or an array, or for a loader a built dataset block, but is a {type(sizes).__name__}"
        )
    rows = sizes.tolist() if hasattr(sizes, "tolist") else sizes
    first: Any = next(iter(rows), 0)
    has_rows = hasattr(first, "__len__") and getattr(first, "ndim", 1) > 0
    try:
        if not has_rows:
            return array("d", rows), 1
        numbers = array("d")
        for index, row in enumerate(rows):
            if len(row) != len(first):
                raise ValueError(f"sample 0 has {len(first)} sizes, but sample {index} has {len(row)}")
            numbers.extend(iter(row))
    except TypeError as error:
        raise TypeError(f"sizes must hold a number, or a row of numbers, for each sample: {error}") from None
    return numbers, len(first)
