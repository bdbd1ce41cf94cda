"""The records in a job's folder: each config that it has run, and each of its launches. None is ever overwritten."""

from __future__ import annotations

import itertools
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


def begun_trials(folder: str) -> list[int]:
    """Return the numbers of the trials that have a record in the folder of a sweep."""
    matches = (
        re.fullmatch(r"trial-(\d+)", name) for name in (os.listdir(folder) if os.path.isdir(folder) else [])
    )
    return [int(match[1]) for match in matches if match and latest_record(os.path.join(folder, match[0]))]


def _launches(folder: str, records: list[str]) -> list[dict[str, Any]]:
    """Return the launches that ran one of some records. Rank 0 may have written a later one, and not yet its config."""
    launches = []
    for path in _series(folder, _LAUNCH).values():
        try:
            with open(path, "rb") as file:
                launch = json.load(file)
            if os.path.join(folder, launch["record"]) in records:
                launches.append(
                    {
                        key: launch[key]
                        for key in ("resumed", "applied", "choices", "trial", "settings", "fingerprint")
                    }
                )
        except (ValueError, KeyError, TypeError) as error:
            raise UsageError(f"{path} is not the record of a launch: {error!r}") from None
    return launches


def key_of(text: str) -> str:
    """Return the key path of an override or a use, or "" for a file that is laid over all."""
    return text.lstrip("+~").partition("=")[0].strip() if "=" in text or text.startswith("~") else ""


def _history(launches: list[dict[str, Any]]) -> tuple[set[str], list[str]]:
    """Return the uses and overrides that no later launch has undone, and those of the latest launch that had any."""
    held: set[str] = set()
    latest: list[str] = []
    for launch in launches:
        if not launch["resumed"]:
            held, latest = set(), []
        texts = {text.lstrip("+") for text in launch["applied"]}
        changed = set(map(key_of, texts - held))
        held = {text for text in held if key_of(text) not in changed} | texts
        latest = launch["applied"] or latest
    return held, latest


def _without_choices(job: Job, launches: list[dict[str, Any]]) -> Job:
    """Return a job that is to run a record. That has no groups, so a choice can only be the launches' own again."""
    choices = {group: parts for launch in launches for group, parts in launch["choices"].items()}

    def is_no_choice(text: str) -> bool:
        if key_of(text) not in choices:
            return True
        words = (word.strip(" []'\"") for word in text.partition("=")[2].split(","))
        names = [word.removesuffix(".toml") for word in words if word not in ("", "null", "None")]
        if names != choices[key_of(text)]:
            raise UsageError(
                f"{text} would choose again, but the job's record has no groups; to start from the config's "
                "own files, pass --config with that file and all the overrides"
            )
        return False

    return job._replace(
        use=[*filter(is_no_choice, job.use)], overrides=[*filter(is_no_choice, job.overrides)]
    )


def as_rerun(job: Job) -> Job:
    """Return a job whose file the user has named, and which may be the record of another job."""
    record = os.path.abspath(job.file)
    folder = os.path.dirname(record)
    records = list(_series(folder, _CONFIG).values())
    return (
        _without_choices(job, _launches(folder, records[: records.index(record) + 1]))
        if record in records
        else job
    )


def resumed(job: Job, *, keeps_file: bool) -> Job:
    """Return a job as it goes on in its folder, which is from the latest record there unless it `keeps_file`."""
    records = list(_series(job.output, _CONFIG).values())
    launches = _launches(job.output, records)
    # Only rank 0 can tell a missing record from one that it has yet to write.
    is_incomplete = bool(records or is_rank_zero() and _series(job.output, _LAUNCH)) and not launches
    if is_incomplete and not keeps_file:
        raise UsageError(
            f"{job.output} has only one of config.toml and launch.json, so it is not the whole folder of a job; "
            "name the config to run there with --config"
        )
    if not records:
        return job
    if launches and job.number is None:
        job = job._replace(number=launches[-1]["trial"], settings=tuple(launches[-1]["settings"]))
    if launches and list(job.settings) != launches[-1]["settings"]:
        earlier = " ".join(launches[-1]["settings"])
        raise UsageError(
            f"{job.output} is the folder of the trial {earlier!r}, and cannot be that of {job.label()}"
        )
    if keeps_file:
        return job

    given = job.use + job.overrides
    held, latest = _history(launches)
    on_record = job._replace(file=records[-1], trial=None, use=[], overrides=[], given=given)
    if given == latest:  # A requeue repeats the command.
        return on_record
    job = _without_choices(job, launches)
    # What the record holds applies again only after something that may have undone it.
    uses = list(itertools.dropwhile(lambda use: use.lstrip("+") in held, job.use))
    overrides: list[str] = []
    for text in job.overrides:
        is_set_again = any(f"{key_of(text)}.".startswith(f"{key_of(each)}.") for each in uses + overrides)
        if is_set_again or not (text.startswith("~") and text in held):
            overrides.append(text)
    return on_record._replace(use=uses, overrides=overrides)


def leave_records(job: Job, config: Config, arguments: list[str], script_folder: str) -> list[str]:
    """Make the job's folder. On rank 0, add this launch to it, and the config if that is new.

    If that config follows an earlier one, return the names of both new files.
    """
    os.makedirs(job.output, exist_ok=True)
    if not is_rank_zero():
        return []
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
        "resumed": job.given is not None,
        "applied": job.use + job.overrides if job.given is None else job.given,
        "choices": config._core.choices,
    }
    earlier = [] if is_new else _launches(job.output, [os.path.join(job.output, name)])
    if earlier and earlier[-1]["fingerprint"] != launch["fingerprint"]:
        warnings.warn(
            f"{name} gives other values than at the last launch, as when an environment variable has changed",
            ConfigWarning,
            stacklevel=2,
        )
    # Another rank that finds the config there already needs the launch to read it by.
    launch_name = _next_name(job.output, _LAUNCH)
    _write(os.path.join(job.output, launch_name), json.dumps(launch, indent=2) + "\n")
    if is_new:
        _write(os.path.join(job.output, name), text)
    return [name, launch_name] if is_new and latest is not None else []


def set_aside(folder: str, names: list[str]) -> None:
    """Take the files of an edit that the checkpoint has refused out of the job's series, so that no later resume has it."""
    for name in names:
        os.replace(os.path.join(folder, name), os.path.join(folder, f"refused-{name}"))


def would_record_again(begun: Job) -> bool:
    """Tell whether a job's files and arguments still give its first record, or the config with which it would resume."""
    with warnings.catch_warnings(action="ignore", category=ConfigWarning), begun.load() as config:
        text = config._record()
        first = next(iter(_series(begun.output, _CONFIG).values()))
        if _has_record(begun._replace(file=first, use=[], overrides=[], trial=None), text):
            return True
        with resumed(begun, keeps_file=False).load() as going_on:
            return going_on._record() == text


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
