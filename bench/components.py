"""Prints the table for loading and building in Python: components.py GRAPHS.toml GRAPHS.cfg.

It writes its other inputs into the working directory.
"""

import importlib
import json
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench.common import HEADER, best_of, print_row

Work = Callable[[], object]

LAYER = """
class Layer:
    def __init__(self, width: int, dropout: float = 0.1, name: str = ""):
        self.width = width
"""
OUR_PROCESS = """
import regimen, layer
regimen.Registry("layers").register("layer.v1", layer.Layer)
assert len(regimen.load("ten.toml").build("")) == 10
"""
HYDRA_PROCESS = """
import os, hydra, hydra.utils
with hydra.initialize_config_dir(os.getcwd(), version_base=None):
    assert len(hydra.utils.instantiate(hydra.compose("ten"))) == 10
"""


def write_ten_objects() -> None:
    Path("layer.py").write_text(LAYER)
    widths = range(1, 11)
    Path("ten.toml").write_text("".join(f'[l{n}]\n"@layers" = "layer.v1"\nwidth = {n}\n' for n in widths))
    Path("ten.yaml").write_text("".join(f"l{n}:\n  _target_: layer.Layer\n  width: {n}\n" for n in widths))


def process(script: str) -> Work:
    return lambda: subprocess.run([sys.executable, "-c", script], check=True)


def our_graphs(file: str) -> Work:
    """Each round starts the engine anew, as a trainer's first config does."""
    regimen = importlib.import_module("regimen")

    def build() -> None:
        with regimen.load(file) as config:
            config.build("")

    return build


def confection_graphs(file: str) -> Work:
    api = importlib.import_module("thinc.api")
    return lambda: api.registry.resolve(api.Config().from_disk(file))


def with_targets(table: dict[str, Any]) -> dict[str, Any]:
    """Returns graphs as Hydra writes them, with Thinc's schedules as their targets."""
    converted = {key: with_targets(item) if isinstance(item, dict) else item for key, item in table.items()}
    if "@schedules" in converted:
        converted["_target_"] = "thinc.schedules." + str(converted.pop("@schedules")).removesuffix(".v1")
    return converted


def hydra_graphs(file: str) -> Work:
    hydra = importlib.import_module("hydra")
    Path("graphs.yaml").write_text(json.dumps(with_targets(tomllib.loads(Path(file).read_text()))))

    def build() -> None:
        with hydra.initialize_config_dir(str(Path.cwd()), version_base=None):
            hydra.utils.instantiate(hydra.compose("graphs"))

    return build


def seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(what: str, ours: Work, peer: str, theirs: Work, goal: int) -> None:
    print_row(what, peer, best_of(10, lambda: seconds(ours), lambda: seconds(theirs)), goal)


def main(toml: str, cfg: str) -> None:
    print(HEADER)
    write_ten_objects()
    what = "A process that loads a config and builds 10 Python objects"
    compare(what, process(OUR_PROCESS), "Hydra", process(HYDRA_PROCESS), 2)
    what = "Load and build 100 graphs"
    compare(what, our_graphs(toml), "confection", confection_graphs(cfg), 10)
    compare(what, our_graphs(toml), "Hydra", hydra_graphs(toml), 10)


if __name__ == "__main__":
    main(*sys.argv[1:])
