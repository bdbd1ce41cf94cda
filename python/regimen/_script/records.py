"""The records in a job's folder: each config that it has run, and each of its launches. None is ever overwritten."""

from __future__ import annotations

import json
import os
import re
import subprocess
import warnings
from typing import Any

from .._config import Config
from .._errors import ConfigError, ConfigWarning
from .._job.ranks import is_rank_zero
from .job import Job, UsageError

_CONFIG, _LAUNCH = ("config", ".toml"), ("launch", ".json")


def _series(folder: str, kind: tuple[str, str]) -> dict[int, str]:
    """Return the paths of config.toml, config-2.toml and so on, in order, by their numbers."""
    pattern = re.compile(rf"{kind[0]}(?:-([1-9]\d*))?{re.escape(kind[1])}")
    matches = map(pattern.fullmatch, os.listdir(folder) if os.path.isdir(folder) else [])
    return dict(sorted((int(match[1] or 1), os.path.join(folder, match[0])) for match in matches if match))


def _next_name(folder: str, kind: tuple[str, str]) -> str:
    number = max(_series(folder, kind), default=0) + 1
    return (f"-{number}" if number > 1 else "").join(kind)


def latest_record(folder: str) -> str | None:
    return next(reversed(_series(folder, _CONFIG).values()), None)


def _launches(folder: str) -> list[dict[str, Any]]:
    launches = []
    for path in _series(folder, _LAUNCH).values():
        try:
            with open(path, "rb") as file:
                launch = json.load(file)
            launches.append({key: launch[key] for key in ("applied", "choices", "trial", "settings")})
        except (ValueError, KeyError, TypeError) as error:
            raise UsageError(f"{path} is not the record of a launch: {error!r}") from None
    return launches


def resumed(job: Job, *, keeps_file: bool) -> Job:
    """Return a job as it goes on in its folder, which is from the latest record there unless it `keeps_file`."""
    record = latest_record(job.output)
    if record is None:
        return job
    launches = _launches(job.output)
    if launches and job.number is None:
        job = job._replace(number=launches[-1]["trial"], settings=tuple(launches[-1]["settings"]))
    if launches and list(job.settings) != launches[-1]["settings"]:
        earlier = " ".join(launches[-1]["settings"])
        raise UsageError(
            f"{job.output} is the folder of the trial {earlier!r}, and cannot be that of {job.label()}"
        )
    if keeps_file:
        return job

    applied = {text.lstrip("+") for launch in launches for text in launch["applied"]}
    choices = {group: parts for launch in launches for group, parts in launch["choices"].items()}

    def is_new(text: str) -> bool:
        """A requeue repeats the command. A record has no groups and lacks what was removed, so those cannot apply again."""
        key, _, value = (each.strip() for each in text.lstrip("+~").partition("="))
        parts = [part for part in re.findall(r"""[^\[\]'",\s]+""", value) if part not in ("null", "None")]
        if key not in choices:
            return not (text.startswith("~") and text in applied)
        if [part.removesuffix(".toml") for part in parts] != choices[key]:
            raise UsageError(
                f"{text} would choose again, but the job's record has no groups; to start from the config's "
                "own files in this folder, pass --config with that file and all the overrides"
            )
        return False

    uses = [use for use in job.use if use.lstrip("+") not in applied and is_new(use)]
    return job._replace(file=record, trial=None, use=uses, overrides=list(filter(is_new, job.overrides)))


def leave_records(job: Job, config: Config, arguments: list[str], script_folder: str) -> None:
    """Make the job's folder. On rank 0, add this launch to it, and the config if that is new."""
    os.makedirs(job.output, exist_ok=True)
    if not is_rank_zero():
        return
    text, latest = config._record(), latest_record(job.output)
    is_new = latest is None or not _has_record(
        job._replace(file=latest, use=[], overrides=[], trial=None), text
    )
    name = _next_name(job.output, _CONFIG) if is_new else os.path.basename(latest or "")
    launch = {
        "arguments": arguments,
        "fingerprint": config.fingerprint(),
        "version": config._session.version(),
        "commit": _commit(script_folder),
        "record": name,
        "trial": job.number,
        "settings": job.settings,
        "applied": job.use + job.overrides,
        "choices": config._core.choices,
    }
    # Another rank that finds the config there already needs the launch to read it by.
    _write(os.path.join(job.output, _next_name(job.output, _LAUNCH)), json.dumps(launch, indent=2) + "\n")
    if is_new:
        _write(os.path.join(job.output, name), text)


def _has_record(earlier: Job, text: str) -> bool:
    with open(earlier.file, "rb") as file:
        if file.read() == text.encode():
            return True
    try:
        with warnings.catch_warnings(action="ignore", category=ConfigWarning), earlier.load() as config:
            return config._record() == text
    except ConfigError:
        return False


def _write(path: str, text: str) -> None:
    """Write a file that no reader sees half of."""
    draft = f"{path}.{os.getpid()}.draft"
    with open(draft, "wb") as file:
        file.write(text.encode())
    os.replace(draft, path)


def _commit(folder: str) -> str | None:
    try:
        git = subprocess.run(
            ["git", "rev-parse", "--verify", "-q", "HEAD"],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
    except OSError:
        return None
    return git.stdout.strip() or None
