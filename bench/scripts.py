"""Prints the table for the start of a training script, with the binary that REGIMEN names.

It writes its inputs into the working directory. Every round is a new process, so nothing is cached in Python.
"""

import compileall
import functools
import json
import subprocess
import sys
import time
from pathlib import Path

from bench.common import HEADER, Seconds, best_of, print_row, toml, write_in

import regimen

GROUPS = ["model", "data", "optimizer", "trainer", "logger", "callbacks"]
PARTS = ["first", "second", "third"]
ARGUMENTS = ["model=second", "seed=3"]

# The monotonic clock is the machine's, so the parent can subtract its own reading.
SCRIPT = """
import time
import {package}

@{package}.main({options})
def train(config):
    now = time.monotonic()
    assert (config["model"]["name"], config["data"]["seed"]) == ("second", 3)
    print(now)

train()
"""
LOAD = """
import time
import regimen, torch

start = time.perf_counter()
regimen.Registry("optimizers").{registration}
config = regimen.load("{name}.toml")
seconds = time.perf_counter() - start
assert type(config.build("optimizer")([torch.zeros(1)])) is torch.optim.AdamW
print(seconds)
"""


write = functools.partial(write_in, "scripts")


def write_groups() -> None:
    for group in GROUPS:
        for part in PARTS:
            table = {"name": part, "seed": "${seed}"} | {f"key{n}": n for n in range(8)}
            write(f"configs/{group}/{part}.toml", toml(table))
            write(f"configs/{group}/{part}.yaml", json.dumps(table))
    write("configs/train.toml", f'seed = 0\n["@groups"]\n{toml(dict.fromkeys(GROUPS, PARTS[0]))}')
    defaults = [*({group: PARTS[0]} for group in GROUPS), "_self_"]
    write("configs/train.yaml", json.dumps({"defaults": defaults, "seed": 0}))


def number_from(*arguments: str) -> float:
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd="scripts", capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return float(done.stdout)


def until_the_call(package: str, options: str) -> Seconds:
    write(f"with_{package}.py", SCRIPT.format(package=package, options=options))

    def seconds() -> float:
        start = time.monotonic()
        return number_from(f"with_{package}.py", *ARGUMENTS) - start

    return seconds


def registering_and_loading(name: str, registration: str) -> Seconds:
    """The import of torch is left out, since it would hide any difference."""
    write(f"{name}.toml", "[optimizer]\n" + toml({"@optimizers": name, "weight_decay": 0.1}))
    return lambda: number_from("-c", LOAD.format(name=name, registration=registration))


def print_start() -> None:
    write_groups()
    ours = until_the_call("regimen", '"configs/train.toml"')
    theirs = until_the_call("hydra", '"configs", "train", version_base=None')
    what = f"A script with {len(GROUPS)} groups, from its start to the call of its function"
    print_row(what, "`@hydra.main`", best_of(20, ours, theirs), 3)


def print_module() -> None:
    module = registering_and_loading("AdamW", 'register_module(torch.optim, partial=["params"])')
    by_hand = registering_and_loading(
        "adamw.v1", 'register("adamw.v1", torch.optim.AdamW, partial=["params"])'
    )
    what = "`register_module(torch.optim)`, and a load that uses one optimizer"
    print_row(what, "that one registered by hand", best_of(20, module, by_hand), 1 / 1.2)


def main() -> None:
    # An installed package has its bytecode, as Hydra does. A checkout may not.
    compileall.compile_dir(Path(regimen.__file__).parent, quiet=1)
    print(HEADER)
    print_start()
    print_module()


if __name__ == "__main__":
    main()
