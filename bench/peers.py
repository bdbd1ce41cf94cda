"""Times one task of a Python peer, and prints its best time in seconds: peers.py TASK INPUT."""

import importlib
import json
import random
import subprocess
import sys
import time
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

SAMPLES = 1_000_000
Work = Callable[[], object]


def check(cfg: str) -> Any:
    api = importlib.import_module("thinc.api")
    return api.registry.resolve(api.Config().from_str(Path(cfg).read_text()))


def values(cfg: str) -> Work:
    graph = check(cfg)["g0"]
    return lambda: [graph(step) for step in range(100_000)]


def process(cfg: str) -> Work:
    script = "from thinc.api import *; import sys; registry.resolve(Config().from_disk(sys.argv[1]))"
    return lambda: subprocess.run([sys.executable, "-c", script, cfg], check=True)


def omegaconf(folder: str) -> Work:
    script = "from omegaconf import OmegaConf; import sys; [OmegaConf.load(file) for file in sys.argv[1:]]"
    return lambda: subprocess.run([sys.executable, "-c", script, *Path(folder).glob("*.yaml")], check=True)


def load(source: str, absent: list[str], **stand_ins: object) -> dict[str, Any]:
    """Runs an original's source with one quiet module in place of those that it lacks."""
    silent = types.SimpleNamespace(info=len, debug=len)
    logs = types.SimpleNamespace(getlog=lambda: silent)
    module = types.SimpleNamespace(logger=silent, Log=lambda _: logs, **stand_ins)
    names: dict[str, Any] = {"__name__": "original", "print": len}
    importlib.import_module("numpy")  # Else it would be forgotten when the patch ends.
    with mock.patch.dict(sys.modules, dict.fromkeys(absent, module)):
        exec(source, names)  # noqa: S102 - the caller named this file to be run
    return names


def sortagrad(folder: str) -> Work:
    source = Path(folder, "paddlespeech_sortagrad_sampler.py").read_text()
    absent = ["paddle", "paddle.io", "paddlespeech.s2t.utils.log"]
    ranks = types.SimpleNamespace(get_rank=int)
    names = load(source, absent, distributed=ranks, BatchSampler=object, DistributedBatchSampler=object)
    sampler = object.__new__(names["SortagradDistributedBatchSampler"])
    vars(sampler).update(dataset=range(SAMPLES), total_size=SAMPLES, num_samples=SAMPLES // 8)
    vars(sampler).update(batch_size=32, nranks=8, local_rank=0, epoch=1, drop_last=False)
    vars(sampler).update(shuffle=True, _sortagrad=True, _shuffle_method="batch_shuffle")
    return lambda: list(sampler)


def bucket_setup(folder: str) -> Callable[[], Any]:
    names = load(Path(folder, "bucket_sampler.py").read_text(), ["libs.utils", "tqdm"], tqdm=iter)
    names["np"] = mock.Mock()  # It would write two files.
    # Some copies of the source have the methods outside the class.
    methods = {name: names[name] for name in ("count_keys", "cal_buckets", "__iter__") if name in names}
    sampler = type("Sampler", (names["BucketSampler"],), methods)
    draw = random.Random(1).randrange
    images = [(draw(64, 1223), draw(18, 742), draw(2, 2080)) for _ in range(SAMPLES)]
    dataset = type("Images", (list,), {"get_info": list.__getitem__})(images)
    return lambda: sampler(dataset, 8, 0, max_pixel_nums=3_000_000)


def bucket_epoch(folder: str) -> Work:
    sampler = bucket_setup(folder)()
    return lambda: list(sampler)


def torch_epoch(_: str) -> Work:
    data = importlib.import_module("torch.utils.data")
    return lambda: list(data.BatchSampler(data.DistributedSampler(range(SAMPLES), 8, 0), 32, False))


def manifest(file: str) -> Work:
    def read() -> list[float]:
        with open(file, encoding="utf-8") as lines:
            return [json.loads(line)["duration"] for line in lines]

    return read


def parquet(file: str) -> Work:
    arrow = importlib.import_module("pyarrow")
    arrow.set_cpu_count(1)
    arrow.set_io_thread_count(1)
    reader = importlib.import_module("pyarrow.parquet")
    return lambda: reader.read_table(file, columns=["duration"], use_threads=False)


TASKS: dict[str, Callable[[str], Work]] = {
    "confection": lambda cfg: lambda: check(cfg),
    "values": values,
    "process": process,
    "omegaconf": omegaconf,
    "sortagrad": sortagrad,
    "bucket_setup": bucket_setup,
    "bucket_epoch": bucket_epoch,
    "random": torch_epoch,
    "manifest": manifest,
    "parquet": parquet,
}


def best(work: Work) -> float:
    times: list[float] = []
    while len(times) < 5 or sum(times[1:]) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    task, argument = sys.argv[1:]
    if task == "check":  # Once, for its memory.
        check(argument)
    else:
        print(best(TASKS[task](argument)))
