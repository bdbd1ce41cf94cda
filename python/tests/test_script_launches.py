"""regimen.main with several processes: the ranks of a launch, and the trials of a multirun."""

import importlib
import json
import os
import sys
from pathlib import Path

import pytest
from script_support import contents, enter_project, finish, names, run, start, write

import regimen


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    enter_project(tmp_path, monkeypatch)


@pytest.fixture
def entry(tmp_path):
    """An entry point that cannot be imported, as in a notebook."""
    return regimen.main(tmp_path / "configs/train.toml")(lambda config: 12 // config["seed"])


def folder_of(ranks, *arguments):
    """Starts a process for each set of variables at once, and returns the one folder that they must all get."""
    results = [finish(process) for process in [start(*arguments, **variables) for variables in ranks]]
    assert [status for status, _, _ in results] == [0] * len(ranks), results
    [folder] = {seen["output"] for _, [seen], _ in results}
    return Path(folder)


def srun(job=7, step=0, **more):
    launch = {"SLURM_JOB_ID": job, "SLURM_STEP_ID": step, "SLURM_STEP_NUM_TASKS": 2, **more}
    return [launch | {"SLURM_PROCID": rank} for rank in range(2)]


def torchrun(agent, *, nodes=1, run_id="none", restart=0, **more):
    """Returns the variables of two ranks, on one node or on two."""
    return [
        {
            "TORCHELASTIC_RUN_ID": run_id,
            "TORCHELASTIC_RESTART_COUNT": restart,
            "TORCHELASTIC_ERROR_FILE": f"logs/{agent}-{node}/attempt_{restart}/{local}/error.json",
            "GROUP_WORLD_SIZE": nodes,
            "GROUP_RANK": node,
            "WORLD_SIZE": 2,
            "RANK": node + local,
            "LOCAL_RANK": local,
            **more,
        }
        for node, local in [(0, 0), (1, 0) if nodes == 2 else (0, 1)]
    ]


@pytest.mark.parametrize(
    ("first", "restarted", "other"),
    [
        pytest.param(srun(), srun(SLURM_RESTART_COUNT=1), srun(job=8), id="slurm"),
        pytest.param(torchrun("a"), torchrun("a", restart=1), torchrun("b"), id="torchrun"),
        pytest.param(
            torchrun("a", nodes=2, run_id="x"),
            torchrun("a", nodes=2, run_id="x", restart=1),
            torchrun("b", nodes=2, run_id="y"),
            id="torchrun on two nodes",
        ),
        pytest.param(
            torchrun("a", SLURM_JOB_ID=7),
            torchrun("a", restart=1, SLURM_JOB_ID=7),
            torchrun("b", SLURM_JOB_ID=7),
            id="torchrun under slurm",
        ),
    ],
)
def test_ranks_and_restarts_share_a_folder_and_launches_do_not(first, restarted, other):
    folder = folder_of(first, "model=large")
    assert names(folder) == ["config.toml", "launch.json"]
    write({"configs/model/large.toml": "width = 1"})
    assert folder_of(restarted, "model=large") == folder
    assert names(folder) == ["config.toml", "launch-2.json", "launch.json"]
    assert folder_of(other, "model=large") != folder


@pytest.mark.parametrize("launcher", [srun, lambda step, **more: [{"SLURM_JOB_ID": 7, **more}]])
def test_each_command_of_a_slurm_job_finds_its_own_folder_after_a_requeue(launcher):
    def batch(**more):
        seeds = ["seed=1", "seed=2", "seed=1"]
        return [folder_of(launcher(step=step, **more), seed) for step, seed in enumerate(seeds)]

    folders = batch()
    assert len({*folders}) == 3
    assert batch(SLURM_RESTART_COUNT=1) == folders


def test_a_step_of_which_one_rank_never_came_does_not_split_the_next():
    assert folder_of(srun(step=0)[:1]) != folder_of(srun(step=1))


def test_one_process_that_launches_twice_under_slurm(monkeypatch, tmp_path):
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    entry = regimen.main(tmp_path / "configs/train.toml")(lambda config: config.output)
    assert entry([]) != entry([])


def test_the_tasks_of_an_array_share_the_folder_of_their_sweep():
    def task(array, number, *arguments, **more):
        return folder_of([{"SLURM_ARRAY_JOB_ID": array, "SLURM_JOB_ID": array + number, **more}], *arguments)

    grid = ["-m", "seed=1,2", "--trial"]
    second, first = task(10, 1, *grid, "1"), task(10, 0, *grid, "0")
    assert (first.name, second) == ("trial-0", first.with_name("trial-1"))
    assert task(10, 1, *grid, "1", SLURM_RESTART_COUNT=1) == second
    assert task(20, 1, *grid, "1").parent != second.parent
    assert task(30, 0) != task(30, 1)


def test_a_folder_that_cannot_be_made_under_slurm_is_no_traceback():
    write({"outputs": ""})
    status, calls, errors = finish(start(SLURM_JOB_ID=7))
    assert (status, calls) == (1, [])
    assert "outputs" in errors and "Traceback" not in errors


def test_an_id_of_a_rendezvous_serves_one_launch():
    folder = folder_of(torchrun("a", nodes=2, run_id="x"))
    for rank in torchrun("b", nodes=2, run_id="x"):
        status, calls, errors = finish(start(**rank))
        assert (status, calls) == (1, [])
        assert f"resume with --output {folder}" in errors


def test_a_real_torchrun():
    pytest.importorskip("torch")
    import loader_support

    status, output = loader_support.torchrun(2, "train.py", "model=large")
    assert status == 0, output
    [folder] = Path("outputs").resolve().iterdir()
    calls = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    assert [(seen["output"], seen["model"]["width"]) for seen in calls] == [(str(folder), 512)] * 2
    assert names(folder) == ["config.toml", "launch.json"]


@pytest.mark.parametrize(
    ("size", "rank"),
    [("WORLD_SIZE", "RANK"), ("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"), ("PMI_SIZE", "PMI_RANK")],
)
def test_an_unknown_launcher_needs_output(size, rank):
    status, calls, errors = finish(start(**{size: 2, rank: 0}))
    assert (status, calls, names("outputs")) == (1, [], [])
    assert "--output" in errors and "Traceback" not in errors
    for number in (0, 1):
        run("--output", "job", **{size: 2, rank: number})
    assert names("job") == ["config.toml", "launch.json"]


@pytest.mark.parametrize(("arguments", "jobs"), [([], 1), (["-m", "seed=1,2"], 2)])
def test_a_script_that_starts_its_other_ranks_passes_its_job_on(arguments, jobs):
    calls = [seen | {"pid": None} for seen in run("note=ranks", *arguments)]
    assert calls[::2] == calls[1::2]
    assert [names(folder) for folder in {seen["output"] for seen in calls}] == [
        ["config.toml", "launch.json"]
    ] * jobs


def test_a_grid_has_a_process_and_a_folder_for_each_trial():
    calls = run("-m", "model=small,large", "seed=1,2", "note=edit")
    [folder] = Path("outputs").resolve().iterdir()
    # The first trial has edited model/small.toml.
    assert [(seen["model"]["width"], seen["seed"]) for seen in calls] == [
        (64, 1),
        (64, 2),
        (512, 1),
        (512, 2),
    ]
    assert [(seen["trial"], seen["output"]) for seen in calls] == [
        (n, f"{folder}/trial-{n}") for n in range(4)
    ]
    assert len({seen["pid"] for seen in calls}) == 4


@pytest.mark.parametrize(
    ("override", "values"),
    [
        ("+x=[1,2],[3]", [[1, 2], [3]]),
        ("+x={a=1,b=2},{a=3}", [{"a": 1, "b": 2}, {"a": 3}]),
        ("+x=\"a,b\",'c,]'", ["a,b", "c,]"]),
        ("+x=it's, o'clock", ["it's", "o'clock"]),
        ("+x=${calc:max(seed,5)},2", [5, 2]),
    ],
)
def test_a_comma_in_brackets_or_quotes_is_part_of_a_value(tmp_path, override, values):
    entry = regimen.main(tmp_path / "configs/train.toml")(lambda config: config["x"])
    assert [entry(["-m", override, "--trial", str(number)]) for number in range(2)] == values


def test_all_trials_are_checked_before_the_first_starts():
    status, calls, errors = finish(start("-m", "model=small,lage,tiny", "seed=1,2"))
    assert (status, calls, names("outputs")) == (1, [], [])
    assert [errors.count(f'has no part "{name}"') for name in ("lage", "tiny")] == [1, 1], errors
    assert "Traceback" not in errors


def test_a_failed_trial_does_not_stop_the_others():
    status, calls, errors = finish(start("-m", "seed=1,13,2"))
    assert (status, [seen["seed"] for seen in calls]) == (1, [1, 2])
    assert errors.endswith("trial 1 (seed=13) failed with the status 1\n")


def test_one_trial(entry):
    assert entry(["-m", "seed=1,2,3", "--trial", "2", "--output", "grid"]) == 4
    assert names("grid") == ["trial-2"]
    for number in ("3", "-1"):
        with pytest.raises(ValueError, match=f"there is no trial {number}: the trials are 0 to 2"):
            entry(["-m", "seed=1,2,3", "--trial", number])


@pytest.mark.parametrize(
    ("arguments", "trials"),
    [
        ([], [(0, 64, 5), (1, 64, 6)]),
        (["--trial", "1"], [(1, 64, 6)]),
        (["-m", "model=small,large"], [(0, 64, 5), (1, 64, 6), (2, 512, 5), (3, 512, 6)]),
    ],
)
def test_the_sweep_of_a_config(arguments, trials):
    calls = run("--config", "configs/sweep.toml", *arguments)
    assert [(seen["trial"], seen["model"]["width"], seen["seed"]) for seen in calls] == trials


@pytest.mark.parametrize("grid", [["-m", "model=small,large"], ["--config", "configs/sweep.toml"]])
def test_a_sweep_resumes_as_a_whole_or_by_trial(grid):
    def values(*arguments):
        return [seen | {"pid": None} for seen in run(*arguments)]

    first = values(*grid, "model.depth=2", "--output", "grid")
    write({"configs/model/large.toml": "width = 1"})
    assert values(*grid, "model.depth=2", "--output", "grid") == first
    assert values("--output", "grid/trial-1") == first[1:]
    assert names("grid/trial-1") == ["config.toml", "launch-2.json", "launch-3.json", "launch.json"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("-m seed=2,1 --output grid", "is the folder of the trial 'seed=1'"),
        ("--output grid", "is the folder of a sweep"),
        ("-m seed=1,2 --output grid/trial-0", "is the folder of one job"),
        ("--config configs/sweep.toml --output grid/trial-0", "is the folder of one job"),
    ],
)
def test_a_folder_is_not_taken_for_another_kind_of_launch(entry, line, said):
    entry(["-m", "seed=1,2", "--trial", "0", "--output", "grid"])
    before = contents("grid")
    with pytest.raises(ValueError, match=said):
        entry(line.split())
    assert contents("grid") == before


def test_sigterm_reaches_the_running_trial_and_no_other_starts():
    process = start("-m", "seed=1,2", "note=wait", "--output", "grid")
    assert json.loads(process.stdout.readline())["seed"] == 1
    process.terminate()
    status, calls, errors = finish(process)
    assert (status, calls, names("grid")) == (1, [], ["trial-0"])
    assert "checkpoint" in names("grid/trial-0")
    assert errors.endswith("the multirun was stopped in trial 0 (seed=1)\n")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_call_with_a_list_returns_the_results_or_raises_after_all_trials(entry):
    assert entry(["-m", "seed=1,2"]) == [12, 6]
    with pytest.raises(regimen.JobError, match=r"^trial 0 \(seed=0\) failed with the status 1$"):
        entry(["-m", "seed=0,2", "--output", "grid"])
    assert names("grid") == ["trial-0", "trial-1"]


def test_the_trials_of_an_imported_function(tmp_path, monkeypatch):
    Path("train.py").rename("imported_train.py")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        results = importlib.import_module("imported_train").train(["-m", "seed=1,2"])
    finally:
        sys.modules.pop("imported_train", None)
    assert [seen["seed"] for seen in results] == [1, 2]
    assert len({os.getpid(), *(seen["pid"] for seen in results)}) == 3


@pytest.mark.parametrize("later", ["model.depth=3", "model={ depth = 3 }", "~model.depth"])
def test_a_later_override_cannot_undo_an_axis(entry, later):
    with pytest.raises(Exception, match="would undo the grid's model.depth=1,2"):
        entry(["-m", "model.depth=1,2", later])


def test_ranks_that_a_launcher_has_started_need_a_trial():
    status, calls, errors = finish(start("-m", "seed=1,2", "--output", "grid", WORLD_SIZE=2, RANK=0))
    assert (status, calls) == (1, []) and "--trial N" in errors
    assert run("-m", "seed=1,2", "--output", "grid", "--trial", "1", WORLD_SIZE=2, RANK=0)[0]["seed"] == 2


@pytest.mark.parametrize("rest", [[], ["--trial", "1"]])
def test_the_trials_of_a_sweep_start_from_the_same_files(rest):
    grid = ["-m", "seed=1,2", "--output", "grid"]
    run(*grid, "--trial", "0")
    write({"configs/model/small.toml": "width = 1"})
    status, calls, errors = finish(start(*grid, *rest))
    assert (status, calls) == (1, []) and "trial 0 (seed=1) began with other files" in errors
    assert {call["model"]["width"] for call in run(*grid, *rest, "--config", "configs/train.toml")} == {1}
