"""The life of the engine's process. Most tests run a job of their own, so that its child is the only one."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import regimen

CONFIG = Path(__file__).parent / "fixtures" / "plateau.toml"

PRELUDE = f"""
import gc, multiprocessing, os, signal, sys, threading, time
import regimen

def load(*overrides):
    return regimen.load({str(CONFIG)!r}, *overrides)

def pid_of(config):
    return config._session._lease.child._process.pid

def runs(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True

def error_of(call):
    try:
        call()
    except regimen.EngineError as error:
        return str(error)

def reach_a_plateau(config):
    for step in range(3):
        config.build("lr").observe(step, 1.0)
"""


@pytest.fixture
def start(tmp_path):
    """Start a job in a process group of its own."""
    jobs = []

    def start(code):
        script = tmp_path / "job.py"
        script.write_text(PRELUDE + textwrap.dedent(code))
        command = [sys.executable, "-W", "error::ResourceWarning", script]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        jobs.append(subprocess.Popen(command, text=True, start_new_session=True, **pipes))
        return jobs[-1]

    yield start
    for job in jobs:
        job.kill()
        job.wait()


@pytest.fixture
def run(start):
    """Run a job that must succeed and print no error, and return its output."""

    def run(code):
        job = start(code)
        out, errors = job.communicate(timeout=60)
        assert (job.returncode, errors) == (0, "")
        return out

    return run


def ends(pid):
    """Wait for a process that is not our child. Where nothing reaps orphans, it stays a zombie."""
    for _ in range(100):
        try:
            os.kill(pid, 0)
            if sys.platform == "linux" and ") Z " in Path(f"/proc/{pid}/stat").read_text():
                return True
        except (ProcessLookupError, FileNotFoundError):
            return True
        time.sleep(0.1)
    return False


def test_one_child_serves_all_configs_and_ends_with_the_last(run):
    last = run("""
        with load() as first:
            schedule = load().build("lr")
            pid = pid_of(first)
            assert pid == pid_of(schedule.config)
        first.close()
        assert "is closed" in error_of(first.fingerprint)
        assert "is closed" in error_of(lambda: first.replace({}))
        gc.collect()
        assert schedule(0) == 1.0, "a built object keeps its config alive"
        del schedule
        gc.collect()
        assert not runs(pid)

        left_open = load()
        print(pid_of(left_open))
    """)
    assert ends(int(last))


def test_the_child_outlives_the_signals_of_a_job(run):
    run("""
        config = load()
        expected = config.fingerprint()
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2]:
            signal.signal(number, lambda *_: None)
            os.killpg(os.getpid(), number)
            os.kill(pid_of(config), number)  # Slurm signals each process, whatever its group.
            time.sleep(0.05)
            assert config.fingerprint() == expected
    """)


def test_the_child_ends_after_kill_9_though_a_worker_holds_its_pipes(start):
    job = start("""
        config = load()
        os.dup(config._session._lease.child._requests.fileno())  # As after a fork that Python's hooks do not see.
        worker = os.fork()
        if worker:
            print(pid_of(config), worker, flush=True)
        time.sleep(60)
    """)
    engine, worker = map(int, job.stdout.readline().split())
    try:
        job.kill()
        assert ends(engine)
    finally:
        os.kill(worker, signal.SIGKILL)


@pytest.mark.parametrize(
    "kill", ["kill()", "os.kill(pid, signal.SIGSTOP); threading.Timer(0.1, kill).start()"]
)
def test_a_dead_child_is_an_error_and_a_new_config_gets_a_new_one(run, kill):
    run(f"""
        config = load()
        pid = pid_of(config)
        kill = lambda: os.kill(pid, signal.SIGKILL)
        {kill}
        assert "killed by signal 9" in error_of(config.state_dict)
        fresh = load()
        assert "killed by signal 9" in error_of(config.fingerprint)
        config.close()
        assert fresh.values["lr"]["scale"] == 0.5
    """)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo 'regimen: unknown command \"serve\"' >&2; exit 2", "too old"),
        ("cat", "does not match"),
        (None, "cannot start the binary"),
    ],
)
def test_a_wrong_binary_is_named(script, words, tmp_path, monkeypatch):
    binary = tmp_path / "other"
    if script:
        binary.write_text(f"#!/bin/sh\n{script}\n")
        binary.chmod(0o755)
    config = regimen.load(CONFIG)
    monkeypatch.setenv("REGIMEN", str(binary))
    with pytest.raises(regimen.EngineError, match=words) as caught:
        regimen.load(CONFIG)
    assert str(binary) in str(caught.value)
    assert config.replace({}).values == config.values, "a loaded config keeps its binary"


def test_ctrl_c_in_a_long_request_or_before_a_long_reply_does_no_harm(run):
    run("""
        long = {"+text": "x" * 500_000}
        config = load(long)
        expected = config.fingerprint()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for call in [lambda: config.values, lambda: load(long)]:
            os.kill(pid_of(config), signal.SIGSTOP)
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.2)
                call()
                sys.exit("the call was not interrupted")
            except KeyboardInterrupt:
                os.kill(pid_of(config), signal.SIGCONT)
            assert load(long).fingerprint() == config.fingerprint() == expected
    """)


def test_a_signal_handler_can_save_in_the_middle_of_a_call(run):
    run("""
        config = load()
        state, fingerprint = config.state_dict(), config.fingerprint()
        saved = []

        def save(*_):
            saved.append(config.state_dict())
            if len(saved) < 300:
                signal.setitimer(signal.ITIMER_REAL, 0.001)

        signal.signal(signal.SIGALRM, save)
        save()
        while len(saved) < 300:
            assert config.fingerprint() == fingerprint
        assert all(each == state for each in saved)
    """)


def test_threads_get_their_own_answers():
    config = regimen.load(CONFIG)

    def work(number):
        return config.replace({"+number": number}).values["number"], config.build("lr")

    with ThreadPoolExecutor(8) as pool:
        numbers, schedules = zip(*pool.map(work, range(200)), strict=True)
    assert numbers == tuple(range(200))
    assert len(set(map(id, schedules))) == 1


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_starts_from_the_parents_state_and_leaves_the_parent_alone(run, method):
    run(f"""
        def work(config, state):
            assert config.state_dict() == state
            assert config.build("lr")(5) == 0.5
            config.build("lr").observe(9, 2.0)
            config.close()

        def keep_busy():
            while not done:
                config.fingerprint()

        if __name__ == "__main__":
            import warnings
            warnings.simplefilter("ignore", DeprecationWarning)  # Python warns of a fork beside threads.
            config, done = load(), False
            reach_a_plateau(config)
            state = config.state_dict()
            threading.Thread(target=keep_busy, daemon=True).start()
            for _ in range(2):
                worker = multiprocessing.get_context({method!r}).Process(target=work, args=(config, state))
                worker.start()
                worker.join()
                assert worker.exitcode == 0
            done = True
            assert config.state_dict() == state
    """)


def test_the_exit_of_a_forked_process_does_not_end_the_parents_child(run):
    run("""
        config = load()
        if os.fork() == 0:
            del config
            sys.exit()
        os.wait()
        assert config.values
    """)
