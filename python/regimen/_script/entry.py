"""The decorator `regimen.main`, and the command line that it gives a script."""

from __future__ import annotations

import argparse
import functools
import itertools
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from .._config import Config, SweepError
from .._engine import engine
from .._errors import ConfigError, JobError, StateError
from .._job.ranks import is_rank_zero
from . import folders, records
from .job import Handover, Job, UsageError, handed_over


class EntryPoint(Protocol):
    """A function under `regimen.main`."""

    def __call__(self, arguments: Sequence[str] | None = None, /) -> Any: ...


def main(
    path: str | os.PathLike[str], *, project: bool = False
) -> Callable[[Callable[[Config], Any]], EntryPoint]:
    """Make a function of a config the entry point of a script. The path starts at the script's folder.

    Called with no arguments, the result reads the command line, and ends the process if that has a mistake.
    Called with a list of arguments, it raises instead. Either way it returns the function's result.
    With `project`, the nearest .regimen.toml applies.
    """
    if callable(path):
        raise TypeError('regimen.main needs the path of a config, as in @regimen.main("configs/train.toml")')
    script = sys._getframe(1).f_globals.get("__file__")
    folder = os.path.dirname(os.path.realpath(script)) if script else os.getcwd()

    def decorate(function: Callable[[Config], Any]) -> EntryPoint:
        @functools.wraps(function)
        def entry(arguments: Sequence[str] | None = None, /) -> Any:
            if isinstance(arguments, str | Config):
                raise TypeError(f"{entry.__name__} takes a list of arguments; its __wrapped__ takes a config")
            launch = _Launch(entry, function, folder, os.path.join(folder, path), project, arguments)
            if arguments is not None:
                return launch.run()
            try:
                return launch.run()
            except (ConfigError, UsageError) as error:
                print(
                    error if isinstance(error, ConfigError) else f"{launch.parser.prog}: {error}",
                    file=sys.stderr,
                )
                raise SystemExit(1) from None

        return entry

    return decorate


def _parser(function: Callable[..., Any]) -> argparse.ArgumentParser:
    description = function.__doc__ or ""
    if "%(prog)" in description:  # Only then does argparse take it for a format.
        description = description.replace("%", "%%")
    parser = argparse.ArgumentParser(description=description, add_help=False, allow_abbrev=False)
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="set a key, or choose the parts of a group"
    )
    parser.add_argument("-h", "--help", action="store_true", help="show the groups and the keys")
    parser.add_argument("--print", action="store_true", help="print the resolved config, and run nothing")
    parser.add_argument("--config", metavar="FILE", help="use another config, such as the record of a job")
    parser.add_argument(
        "--use", metavar="FILE", action="append", default=[], help="lay a file over the config"
    )
    parser.add_argument("--output", metavar="DIR", help="the job's folder; an earlier job's resumes it")
    parser.add_argument(
        "-m", "--multirun", action="store_true", help="run a grid, as in lr=1e-3,3e-4 seed=1,2"
    )
    parser.add_argument("--trial", metavar="N", type=int, help="run only this trial, counted from 0")
    # DeepSpeed and torch.distributed.launch add this.
    parser.add_argument("--local_rank", "--local-rank", help=argparse.SUPPRESS)
    return parser


class _Launch:
    """One call of an entry point."""

    def __init__(
        self,
        entry: EntryPoint,
        function: Callable[[Config], Any],
        script_folder: str,
        file: str,
        project: bool,
        arguments: Sequence[str] | None,
    ) -> None:
        self.entry, self.function, self.script_folder = entry, function, script_folder
        self.name = f"{file} {getattr(function, '__qualname__', '')}"
        self.is_script = arguments is None
        self.arguments = [os.fspath(each) for each in (sys.argv[1:] if arguments is None else arguments)]
        self.parser = _parser(function)
        self.options = options = self.parser.parse_intermixed_args(self.arguments)
        if options.output == "" or options.config == "":
            self.parser.error("--output and --config cannot be empty")
        for argument in self.arguments:
            if argument != (text := argument.encode(errors="replace").decode()):
                self.parser.error(f"the argument {text!r} is not UTF-8")
        shown = file.removeprefix(os.getcwd() + os.sep)
        self.job = Job(options.config or shown, os.getcwd(), project, options.use, options.overrides)

    def run(self) -> Any:
        if handover := handed_over(self.name, self.arguments):
            result = self._call(handover, handover.load())
            if self.is_script and handover.snapshot_file:
                raise SystemExit(0)  # The rest of the script is for the process that runs the trials.
            return result
        # The engine would otherwise end, and start again, between two questions.
        return engine.kept_running(self._prepare)()

    def _prepare(self) -> Callable[[], Any]:
        """Check all that the arguments ask for, and return what does it."""
        options = self.options
        job = records.as_rerun(self.job) if options.config else self.job
        job = job._replace(output=self._folder())
        if options.help:
            return functools.partial(print, self._help(job))
        try:
            if not options.multirun and options.trial is None:
                return self._prepare_one(job)
        except SweepError:
            pass
        return self._prepare_trials(job)

    def _folder(self) -> str:
        options = self.options
        if options.output is not None:
            return os.path.abspath(os.path.expanduser(str(options.output)))
        if options.help or options.print:
            return ""
        command = ascii([self.name, options.config, options.use, options.overrides, options.multirun])
        try:
            return folders.folder_of_launch(
                command, inside="" if options.trial is None else f"trial-{options.trial}"
            )
        except OSError as error:
            raise UsageError(f"cannot make the job's folder: {error}") from error

    @property
    def _keeps_file(self) -> bool:
        # Without --output, only a restart of the same launch finds a record, and edits must not reach that.
        return self.options.config is not None and self.options.output is not None

    def _resumed(self, job: Job) -> Job:
        return records.resumed(job, keeps_file=self._keeps_file)

    def _help(self, job: Job) -> str:
        if self.options.multirun:
            from . import multirun

            job = job._replace(overrides=[multirun.alternatives(each)[0] for each in job.overrides])
        return f"{self.parser.format_help()}\n{self._resumed(job).survey()['help'].rstrip()}"

    def _prepare_one(self, job: Job) -> Callable[[], Any]:
        job = self._resumed(job)
        config = job.load()
        if self.options.print:
            return functools.partial(print, config._toml(), end="")
        if job.number is None and records.begun_trials(job.output):
            raise UsageError(
                f"{job.output} is the folder of a sweep; give the sweep's arguments again, or one trial's folder"
            )
        return functools.partial(self._call, Handover(job, self.name, self.arguments), config)

    def _prepare_trials(self, launch: Job) -> Callable[[], Any]:
        from . import multirun

        options = self.options
        if records.latest_record(launch.output) is not None:
            raise UsageError(
                f"{launch.output} is the folder of one job; to resume that, leave out -m, --trial and any sweep, "
                "or else give the sweep's folder"
            )
        trials = multirun.trials_of(launch, is_grid=options.multirun)
        if options.trial is not None:
            passed = list(itertools.islice(trials, max(options.trial, 0) + 1))
            if len(passed) == 1 and passed[0].trial is None and not options.multirun:
                passed[0].load()  # A sweep that has mistakes has no trials either.
                raise UsageError("--trial needs a config with a sweep, or a grid after -m")
            if passed[-1].number != options.trial:
                raise UsageError(
                    f"there is no trial {options.trial}: the trials are 0 to {len(passed) + sum(1 for _ in trials) - 1}"
                )
            self._refuse_mixed(launch, passed[-1:])
            return self._prepare_one(passed[-1])
        if not options.print and (variable := folders.variable_of_ranks()):
            raise UsageError(
                f"{variable} is {os.environ[variable]}, and nothing would keep those ranks in the same trial; "
                "launch each trial by itself, with --trial N"
            )
        jobs = [self._resumed(job) for job in trials]
        snapshot = multirun.check(jobs)
        self._refuse_mixed(launch, jobs)
        if options.print:
            return functools.partial(
                print, "\n".join(f"# {job.label()}\n{job.load()._toml()}" for job in jobs), end=""
            )
        return functools.partial(self._run_trials, jobs, snapshot)

    def _refuse_mixed(self, launch: Job, jobs: list[Job]) -> None:
        """Refuse to start trials from other files or overrides than those that have begun, which go on from their records."""
        from . import multirun

        if self._keeps_file or all(records.latest_record(job.output) for job in jobs):
            return
        begun = multirun.first_begun(launch, is_grid=self.options.multirun)
        if begun is not None and not records.would_record_again(begun):
            raise UsageError(
                f"{begun.label()} began with other files or overrides, so the trials would not compare; put those "
                f"back, or pass --config {launch.file} --output {launch.output} to run every trial as they are now"
            )

    def _run_trials(self, jobs: list[Job], snapshot: object) -> list[Any] | None:
        from . import multirun

        start = (
            multirun.start_script
            if self.is_script
            else functools.partial(multirun.start_function, self.entry)
        )
        results, failures = multirun.run(
            [Handover(job, self.name, self.arguments) for job in jobs], snapshot, start
        )
        if failures:
            raise (SystemExit if self.is_script else JobError)("\n".join(failures))
        return None if self.is_script else results

    def _call(self, handover: Handover, config: Config) -> Any:
        edit: list[str] = []
        if handover.owner == 0:
            try:
                edit = records.leave_records(handover.job, config, self.arguments, self.script_folder)
            except OSError as error:
                raise UsageError(f"cannot write the job's record: {error}") from error
            if self.is_script and is_rank_zero() and not handover.snapshot_file:
                print(f"job folder: {handover.job.output}", file=sys.stderr)
            if self.is_script and is_rank_zero() and handover.job.given is not None:
                print(
                    f"resuming from its {os.path.basename(handover.job.file)}; to start from your files, add "
                    f"--config {self.job.file} and all the overrides",
                    file=sys.stderr,
                )
        with handover._replace(owner=os.getpid()).offered():
            try:
                return self.function(config)
            except StateError as error:
                if edit:
                    records.set_aside(handover.job.output, edit)
                    error.add_note(
                        "The job's folder does not keep this edit, so a resume without it goes on as before."
                    )
                raise
