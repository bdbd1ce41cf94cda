"""Prints how the cost of a chain of `replace` calls grows, with the binary that REGIMEN names.

Each chain runs in a process of its own, and keeps all its configs. The time is the processor time of that process and
its engine, less that of a chain with no calls. The memory is the rise of their peaks over the same.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

import regimen

CONFIG = 'seed = 0\nlr = { "@schedules" = "warmup_cosine.v1", max_rate = 1e-3, warmup_steps = 10, total_steps = 100 }'
SMALL = 200


def run_chain(calls: int) -> None:
    configs = [regimen.load("replace.toml")]
    for call in range(calls):
        configs.append(configs[-1].replace({"seed": call, "lr.max_rate": 1 / (call + 1000)}))
    configs.clear()  # That ends the engine, whose use counts only then.
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    print([sum(each.ru_utime + each.ru_stime for each in usages), sum(each.ru_maxrss for each in usages)])


def costs(calls: int) -> list[float]:
    rounds = [json.loads(subprocess.check_output([sys.executable, __file__, str(calls)])) for _ in range(3)]
    return [min(cost) for cost in zip(*rounds, strict=True)]


def main() -> None:
    Path("replace.toml").write_text(CONFIG)
    none, small, large = map(costs, [0, SMALL, 10 * SMALL])
    time, memory = ((c - a) / (b - a) for a, b, c in zip(none, small, large, strict=True))
    print("| Ten times the | From | Times the time | Times the memory |\n|---|---|---|---|")
    print(f"| Calls of `replace` in Python, in one chain | {SMALL} | {time:.1f} | {memory:.1f} |")


if __name__ == "__main__":
    run_chain(int(sys.argv[1])) if sys.argv[1:] else main()
