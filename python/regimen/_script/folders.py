"""Chooses the folder of a launch: the same for all its ranks and its restarts, and another for any other launch."""

from __future__ import annotations

import collections
import contextlib
import itertools
import os
import time

from .job import UsageError

_launches: collections.Counter[str] = collections.Counter()


def folder_of_launch(command: str, inside: str) -> str:
    """Return a folder under outputs. `command` tells the launch from others that one launcher starts.

    The tasks of a Slurm array share a folder if each has another one `inside` it.
    """
    env = os.environ
    _launches[command] += 1  # One process may launch the same command again.
    command += f" {_launches[command]}"
    if "SLURM_JOB_ID" in env:
        return _under_slurm(command, inside)
    if env.get("TORCHELASTIC_RUN_ID", "none") != "none" or _is_on_one_agent():
        return _under_torchrun(command)
    if variable := variable_of_ranks():
        raise UsageError(
            f"{variable} is {env[variable]}, and the launcher does not tell its processes from those of another "
            "launch; give all of them one folder with --output"
        )
    return _in_outputs(f"{time.strftime('%Y-%m-%d_%H-%M-%S')}-{os.urandom(4).hex()}")


def variable_of_ranks() -> str:
    """Return the variable by which a launcher tells that it has started several ranks, or ""."""
    variables = ("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")
    return next((variable for variable in variables if _number(variable) > 1), "")


def _in_outputs(name: str) -> str:
    return os.path.abspath(os.path.join("outputs", name))


def _number(variable: str) -> int:
    text = os.environ.get(variable, "").strip()
    return int(text) if text.isdecimal() else 0


def _digest(*texts: str) -> str:
    import hashlib

    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:12]


def _agent() -> str:
    """Return what is unique to the torchrun that started this process, or "".

    That is the folder which it makes for its logs. The error file is in it, under the attempt and the local rank.
    """
    folder = os.environ.get("TORCHELASTIC_ERROR_FILE", "")
    for _ in range(3):
        folder = os.path.dirname(folder)
    return folder


def _is_on_one_agent() -> bool:
    return _agent() != "" and _number("GROUP_WORLD_SIZE") == 1


def _under_torchrun(command: str) -> str:
    run = os.environ.get("TORCHELASTIC_RUN_ID", "")
    if _is_on_one_agent():
        return _in_outputs(f"torchrun-{_digest(_agent(), command)}")
    # Only the user's --rdzv-id joins several nodes, and people use one again and again.
    folder = _in_outputs(f"torchrun-{_digest(run, command)}")
    is_restart = _number("TORCHELASTIC_RESTART_COUNT") > 0 or _digest(_agent()) in _claims(folder)
    if not is_restart and not _claim(folder, f"{_host()}-{_number('GROUP_RANK')}", _agent() or run):
        raise UsageError(
            f"an earlier launch had the --rdzv-id {run!r}; choose another, or resume with --output {folder}"
        )
    _claim(folder, _digest(_agent()), "agent")
    return folder


def _under_slurm(command: str, inside: str) -> str:
    """One allocation may run a command many times. The nth time has the nth folder, also after a requeue."""
    env = os.environ
    job = env.get("SLURM_ARRAY_JOB_ID", env["SLURM_JOB_ID"]) if inside else env["SLURM_JOB_ID"]
    attempt = str(_number("SLURM_RESTART_COUNT"))
    # A step's own number keeps its ranks together even if an earlier step died before all of its ranks had come here.
    step = env.get("SLURM_STEP_ID", "") if _number("SLURM_STEP_NUM_TASKS") > 1 else ""
    launch = f"{env['SLURM_JOB_ID']}.{step}"
    ranks = (
        ["SLURM_PROCID"]
        if _agent()
        else ["SLURM_PROCID", "RANK", "LOCAL_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK"]
    )
    member = "-".join([attempt, _host(), *(str(_number(variable)) for variable in ranks)])
    process = _agent() or os.urandom(8).hex()
    for repeat in itertools.count(1):
        folder = _in_outputs(f"slurm-{job}-{_digest(command)}" + (f"-{repeat}" if repeat > 1 else ""))
        own = os.path.join(folder, inside)
        if _claim(own, attempt, launch) and _claim(own, member, process):
            break
    return folder


def _host() -> str:
    import socket

    return socket.gethostname()


def _claims(folder: str) -> list[str]:
    claims = os.path.join(folder, ".launch")
    os.makedirs(claims, exist_ok=True)
    return os.listdir(claims)


def _claim(folder: str, name: str, claimant: str) -> bool:
    """Report whether a name in a folder is the claimant's. It belongs to the first that asks."""
    path = os.path.join(folder, ".launch", name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with contextlib.suppress(FileExistsError), open(path, "x", encoding="utf-8") as file:
        file.write(claimant)
    for _ in range(300):  # Another rank has made the file, and may still be writing it.
        with open(path, encoding="utf-8") as file:
            if first := file.read():
                return first == claimant
        time.sleep(0.1)
    raise UsageError(f"{path} stays empty, so the launch that this folder is for is unknown; pass --output")
