"""The loader in real jobs: under torchrun, killed, and signalled."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytest.importorskip("torch")

from loader_support import CONFIG, SAMPLES, SECONDS_TO_HANG, flat, printed, torchrun

import regimen
from regimen.torch import DataLoader

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="the jobs rely on Linux's signals and loopback"
)


def test_a_killed_job_resumes_on_the_same_and_on_other_ranks(tmp_path):
    def run(name, ranks, *step_to_die_at):
        status, _ = torchrun(ranks, CONFIG.with_name("killed_job.py"), tmp_path, name, *step_to_die_at)
        assert (status != 0) == bool(step_to_die_at)
        logs = [(tmp_path / f"{name}-{rank}.jsonl").read_text() for rank in range(ranks)]
        return [[json.loads(line) for line in log.splitlines()] for log in logs]

    def column(records, key):
        return [record[key] for record in records]

    killed = run("killed", 2, "5")
    assert [len(records) for records in killed] == [6, 6]
    saved = [records[:3] for records in killed]
    rate = regimen.load(CONFIG).build("lr")

    for rank, rest in enumerate(run("same", 2)):
        records = saved[rank] + rest
        ranks = (f"--rank={rank}", "--world-size=2")
        assert column(records, "batch") == printed("budget", *ranks) + printed("budget", *ranks, "--epoch=1")
        assert flat(column(records, "mixed")) == printed("mixture", *ranks)
        assert column(records, "rate") == [rate(step) for step in range(len(records))]

    other = run("other", 3)
    for rest in other:
        assert column(rest, "rate") == [rate(3 + step) for step in range(len(other[0]))]
    records = flat(saved + other)
    assert sorted(flat(column(records, "batch"))) == sorted([*range(SAMPLES)] * 2)
    assert sorted(flat(flat(column(records, "mixed")))) == sorted(flat(printed("mixture")))


@contextlib.contextmanager
def signalled_job(start_method):
    """Starts a job in a process group of its own."""
    command = [sys.executable, CONFIG.with_name("signalled_job.py"), start_method]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as job:
        try:
            yield job
        finally:
            job.kill()


def next_report(job):
    print(file=job.stdin, flush=True)
    return json.loads(job.stdout.readline())


def is_running(pid):
    """An orphan that has ended may stay as a zombie, in a container whose first process reaps none."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


# In place of a fork server the loader spawns its workers.
@pytest.mark.parametrize("start_method", ["fork", "forkserver"])
def test_workers_outlive_signals_to_the_group_and_end_with_the_job(start_method):
    signals = [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1]
    with signalled_job(start_method) as job:
        reports = [next_report(job)]
        for number in signals:
            os.killpg(job.pid, number)
            reports += [next_report(job) for _ in range(4)]
        job.stdin.close()
        assert job.wait(SECONDS_TO_HANG) == 0
    last = reports[-1]
    assert (last["signals"], last["mark"]) == (signals, "worker 0")
    assert not is_running(last["worker"])

    config = regimen.load(CONFIG)
    config.load_state_dict(last["state"])
    rest = list(DataLoader(range(SAMPLES), config.build("random"), collate_fn=list))
    assert [report["samples"] for report in reports] + rest == printed("random")


def test_workers_end_when_their_parent_is_killed():
    with signalled_job("fork") as job:
        worker = next_report(job)["worker"]
        assert is_running(worker)
    deadline = time.monotonic() + SECONDS_TO_HANG
    while is_running(worker):
        assert time.monotonic() < deadline
        time.sleep(0.1)
