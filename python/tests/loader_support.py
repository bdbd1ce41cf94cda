"""What the tests of the loader share."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import regimen
from regimen._binary import find_binary
from regimen.torch import DataLoader

FIXTURES = Path(__file__).with_name("fixtures")
CONFIG = FIXTURES / "loader" / "run.toml"
LENGTHS = [int(line) for line in CONFIG.with_name("lengths.txt").read_text().split()]
SAMPLES = len(LENGTHS)


def loader_of(block, overrides=(), *, rank=0, world_size=1, **options):
    """Returns a loader of a fresh config. Each sample is its own index, or its source's name and its index."""
    config = regimen.load(CONFIG, overrides)
    built = config.build(block)
    if isinstance(built, regimen.Mixture):
        dataset = {name: [[name, i] for i in range(count)] for name, count in built.sources.items()}
    else:
        dataset = range(SAMPLES)
        options.setdefault("sizes", config.build("sizes"))
    options.setdefault("collate_fn", list)
    return DataLoader(dataset, built, rank=rank, world_size=world_size, **options)


def printed(block, *flags):
    """Returns the batches that the command prints."""
    command = [find_binary(), "batches", CONFIG, block, *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def flat(batches):
    return [sample for batch in batches for sample in batch]


SECONDS_TO_HANG = 240


def torchrun(ranks, *command):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nnodes=1", f"--nproc-per-node={ranks}"]
    launcher += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    # The output ends only when the workers of a killed rank have ended too.
    with subprocess.Popen([*launcher, *command], env=environment, stdout=subprocess.PIPE, text=True) as job:
        try:
            output, _ = job.communicate(timeout=SECONDS_TO_HANG)
        finally:
            job.terminate()  # If it hangs, this makes torchrun end its ranks.
    return job.returncode, output
