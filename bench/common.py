"""What the benchmark's scripts share: writing their inputs, and timing two sides."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

Seconds = Callable[[], float]

HEADER = "| Work | regimen | Peer | Its time | Times faster | Goal |\n|---|---|---|---|---|---|"


def write_in(folder: str, name: str, text: str) -> None:
    file = Path(folder, name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def toml(table: dict[str, Any]) -> str:
    return "".join(f"{json.dumps(key)} = {json.dumps(value)}\n" for key, value in table.items())


def best_of(turns: int, ours: Seconds, theirs: Seconds) -> tuple[float, float]:
    """The two sides take turns, so that a slow spell of the machine is less likely to hit only one."""
    own, other = map(min, zip(*((ours(), theirs()) for _ in range(turns)), strict=True))
    return own, other


def print_row(what: str, peer: str, seconds: tuple[float, float], goal: float) -> None:
    own, other = seconds
    print(f"| {what} | {_with_unit(own)} | {peer} | {_with_unit(other)} | {other / own:.3g} | {goal:.3g} |")


def _with_unit(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"
