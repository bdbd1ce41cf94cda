"""The trials of a grid on the command line or of a config's own sweep, each in a process of its own."""

from __future__ import annotations

import itertools
import json
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .._errors import ConfigError, Diagnostic
from . import records
from .job import Handover, Job, UsageError

_TOKEN = re.compile(r"""(?<![^=,\[{(\s])(?:"(?:[^"\\]|\\.)*"|'[^']*')|[][{}(),]""")
_HYDRAS_AXIS = re.compile(r"[^=]*=\s*(range|choice|glob|interval|sort|shuffle|tag)\(.*\)\s*")


def alternatives(override: str) -> list[str]:
    """Return lr=1 and lr=2 for lr=1,2. A comma in quotes or brackets is part of a value."""
    key, equals, value = override.partition("=")
    depth, cuts = 0, [-1]
    for token in _TOKEN.finditer(value):
        depth += (token[0] in "[{(") - (token[0] in "]})")
        if token[0] == "," and depth == 0:
            cuts.append(token.start())
    values = [value[start + 1 : end] for start, end in itertools.pairwise([*cuts, len(value)])]
    return [key + equals + each.strip() for each in values] if len(values) > 1 else [override]


def trials_of(launch: Job, *, is_grid: bool) -> Iterator[Job]:
    """Yield the jobs of a launch. The last axis of a grid changes fastest, and the config's own sweep faster still."""
    axes = [alternatives(override) if is_grid else [override] for override in launch.overrides]
    for place, axis in enumerate(axes):
        if is_grid and _HYDRAS_AXIS.fullmatch(axis[0]):
            raise UsageError(
                f"{axis[0]} is no axis here; list the values with commas, as in seed=1,2,3, or put the text in quotes"
            )
        key = records.key_of(axis[0])
        for later in launch.overrides[place + 1 :] if len(axis) > 1 else ():
            if f"{key}.".startswith(f"{records.key_of(later)}."):
                raise UsageError(
                    f"{later} would undo the grid's {launch.overrides[place]}; leave one of them out"
                )
    numbers = itertools.count()
    for point in itertools.product(*axes):
        settings = tuple(text for text, axis in zip(point, axes, strict=True) if len(axis) > 1)
        job = launch._replace(overrides=list(point), settings=settings)
        own: Iterable[int | None] = range(job.survey()["trials"]) or [None]
        for trial, number in zip(own, numbers, strict=False):
            yield job._replace(
                trial=trial,
                number=number,
                output=launch.output and os.path.join(launch.output, folder_name(number)),
            )


def first_begun(launch: Job, *, is_grid: bool) -> Job | None:
    """Return the first trial of a launch that has a record."""
    begun = records.begun_trials(launch.output)
    return (
        next(itertools.islice(trials_of(launch, is_grid=is_grid), min(begun), None), None) if begun else None
    )


def folder_name(number: int) -> str:
    return f"trial-{number}"


def check(jobs: list[Job]) -> dict[str, Any] | None:
    """Raise the mistakes of all the trials, each once. Return the texts of their files, so that later edits reach none."""
    snapshot = None
    reports: list[str] = []
    found: dict[str, Diagnostic] = {}
    for job in jobs:
        try:
            with job.load(snapshot) as config:
                snapshot = config._session.source["snapshot"]
        except ConfigError as error:
            new = {f"{d.file}:{d.line}:{d.column} {d.code} {d.path}": d for d in error.diagnostics}
            if unseen := [str(new[key]) for key in new if key not in found]:
                reports += [f"{job.label()}:", *unseen]
            found = new | found
    if reports:
        raise ConfigError("\n".join(reports), found.values())
    return snapshot


def run(
    handovers: list[Handover], snapshot: object, start: Callable[[Handover], tuple[int, Any]]
) -> tuple[list[Any], list[str]]:
    """Run trials one after another. Return their results, and a sentence for each that failed."""
    results, failures = [], []
    with tempfile.TemporaryDirectory(prefix="regimen-") as scratch:
        snapshot_file = os.path.join(scratch, "snapshot.json")
        with open(snapshot_file, "w", encoding="utf-8") as file:
            json.dump(snapshot, file)
        for handover in handovers:
            print(
                f"{handover.job.label()} of {len(handovers)}: {handover.job.output}",
                file=sys.stderr,
                flush=True,
            )
            status, result = start(handover._replace(snapshot_file=snapshot_file))
            results.append(result)
            if status != 0:
                failures.append(f"{handover.job.label()} failed with the status {status}")
    return results, failures


def start_script(handover: Handover) -> tuple[int, None]:
    """Run a trial by starting the script again."""
    sys.stdout.flush()
    child = subprocess.Popen(
        [sys.executable, *sys.orig_argv[1:]],
        env={**os.environ, **handover.variables()},
        cwd=handover.job.work_dir,
    )
    is_stopped = False

    def stop(number: int, frame: object) -> None:
        nonlocal is_stopped
        is_stopped = True
        if number == signal.SIGTERM:  # A terminal has sent its Ctrl-C to the trial too.
            child.terminate()

    # The trial may want to save a checkpoint before it ends, so this process waits for it.
    can_handle = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM) if can_handle}
    try:
        status = child.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if is_stopped:
        raise SystemExit(f"the multirun was stopped in {handover.job.label()}")
    return status, None


def start_function(entry: Callable[[list[str]], Any], handover: Handover) -> tuple[int, Any]:
    """Run a trial of an entry point that a test or a notebook has called, where there is no script to start."""
    module = sys.modules.get(entry.__module__)
    # A new interpreter is safe from the threads and the GPU of this one, but it must be able to import the function.
    is_importable = hasattr(module, "__file__") and getattr(module, entry.__qualname__, None) is entry
    context: Any = multiprocessing.get_context("spawn" if is_importable else "fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_call, args=(entry, handover, sender))
    process.start()
    sender.close()
    with receiver:
        try:
            result = pickle.loads(receiver.recv_bytes())
        except EOFError:
            result = None
    process.join()
    return process.exitcode, result


def _call(entry: Callable[[list[str]], Any], handover: Handover, sender: Any) -> None:
    os.environ.update(handover.variables())
    # The pipe's own pickler would leave a tensor in memory that ends with this process.
    sender.send_bytes(pickle.dumps(entry(handover.arguments)))
