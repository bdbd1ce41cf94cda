"""regimen.main for one job: its command line, its folder, its records, and resuming from them."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from script_support import contents, enter_project, finish, names, run, start, write

import regimen
from regimen._binary import find_binary


@regimen.Registry("script_data").register("file.v1")
def data_file(path: Path):
    return path


@pytest.fixture(autouse=True)
def train(tmp_path, monkeypatch):
    """Returns a function that calls an entry point with the words of a line, and returns the job's config."""
    enter_project(tmp_path, monkeypatch)
    entry = regimen.main(tmp_path / "configs/train.toml")(lambda config: config)
    return lambda line="": entry(line.split())


def launch(path):
    return json.loads(Path(path).read_text())


@pytest.mark.parametrize(
    ("line", "seed", "model"),
    [
        ("", 1, {"width": 64, "depth": 4}),
        ("seed=3 model=large", 3, {"width": 512, "depth": 4}),
        ("model.width=7 model=large", 1, {"width": 7, "depth": 4}),
        ("+experiment=big", 1, {"width": 512, "depth": 8}),
        ("model=small experiment=big", 1, {"width": 64, "depth": 8}),
        ("--use debug.toml --use model=large", 99, {"width": 512, "depth": 4}),
        ("seed=3 --use debug.toml ~model.depth", 3, {"width": 64}),
        ("--local_rank=0 seed=3", 3, {"width": 64, "depth": 4}),
    ],
)
def test_overrides_and_choices(train, line, seed, model):
    config = train(line)
    assert (config["seed"], config["model"]) == (seed, model)


def test_the_path_starts_at_the_script_and_the_folder_at_the_working_directory(tmp_path, monkeypatch):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    monkeypatch.chdir(elsewhere)
    status, [seen], errors = finish(start("seed=3", script="../train.py"))
    [folder] = (elsewhere / "outputs").iterdir()
    assert (status, errors) == (0, f"job folder: {folder}\n")
    assert (seen["cwd"], seen["output"]) == (str(elsewhere), str(folder))
    assert (seen["log"], seen["trial"]) == (f"{folder}/seed-3.txt", 0)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("model=lage", ["did you mean large?"]),
        ("sead=3 model.widht=1", ["did you mean seed?", "width?"]),
        ("--config broken.toml", ["broken.toml:1:", "broken.toml:2:"]),
        ("--config absent.toml", ["absent.toml"]),
        ("--trial 0", ["--trial needs a config with a sweep"]),
        ("--output debug.toml", ["cannot write the job's record"]),
    ],
)
def test_mistakes_end_the_script_without_a_traceback(line, said):
    write({"broken.toml": 'a = "${x}"\nb = "${y}"'})
    status, calls, errors = finish(start(*line.split()))
    assert (status, calls, names("outputs")) == (1, [], [])
    assert all(each in errors for each in said) and "Traceback" not in errors, errors


def test_an_exception_of_the_function_keeps_its_traceback():
    status, _, errors = finish(start("seed=13"))
    assert status == 1
    assert "Traceback" in errors and errors.endswith("RuntimeError: unlucky\n")


def test_a_call_with_a_list_raises_and_ignores_the_command_line(train, monkeypatch):
    monkeypatch.setattr("sys.argv", ["train.py", "seed=3"])
    assert train()["seed"] == 1
    with pytest.raises(regimen.ConfigError, match="did you mean large"):
        train("model=lage")
    assert "REGIMEN_LAUNCH" not in os.environ


def test_misuses_of_the_decorator():
    with pytest.raises(TypeError, match="needs the path of a config"):
        regimen.main(print)
    with pytest.raises(TypeError, match="takes a list of arguments"):
        regimen.main("train.toml")(print)("seed=3")


def test_help_lists_groups_and_keys():
    output, errors = start("--help", "model=large").communicate()
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert (errors, names("outputs")) == ("", [])
    assert {
        "Trains on 100% of the data.",
        "model = large large, small",
        "experiment = [] big",
        "seed = 1 int: The seed of the weights.",
        "model.width = 512 int",
    } <= {*lines}


@pytest.mark.parametrize("line", ["--help", "--help -m seed=1,2", "--help --config configs/sweep.toml"])
def test_help_needs_no_config_that_can_run(train, capsys, line):
    write({"configs/model/small.toml": 'width = "???"'})
    assert train(line) is None
    assert "model.width" in capsys.readouterr().out


def test_print_runs_nothing(train, capsys):
    assert train("--print experiment=big seed=3") is None
    printed = tomllib.loads(capsys.readouterr().out)
    assert (printed["log"], printed["model"]) == ("${job:output}/seed-3.txt", {"width": 512, "depth": 8})
    assert names("outputs") == []


def test_each_job_has_its_own_folder_and_the_same_fingerprint(train, tmp_path):
    configs = [train(), train(), train("--output runs/mine")]
    assert [each.output.parent.name for each in configs] == ["outputs", "outputs", "runs"]
    assert len({each.output for each in configs}) == 3
    assert len({each.fingerprint() for each in configs}) == 1
    assert configs[2].replace(["seed=2"])["log"] == f"{tmp_path}/runs/mine/seed-2.txt"


def test_a_record_keeps_references_and_runs_again(train, tmp_path):
    first = train("experiment=big seed=3 --output first")
    first.save("saved.toml")
    record = Path("first/config.toml").read_text()
    assert record == Path("saved.toml").read_text()
    assert tomllib.loads(record) == first.values | {"log": "${job:output}/seed-${seed}.txt"}
    shutil.rmtree("configs")
    assert train("--config first/config.toml").fingerprint() == first.fingerprint()
    assert train("--config first/config.toml seed=4 --output again")["log"] == f"{tmp_path}/again/seed-4.txt"
    assert names("first") == ["config.toml", "launch.json"]


def test_the_record_of_a_launch(train):
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Begin"], check=True)
    run("seed=3", "--output", "job")
    record = launch("job/launch.json")
    assert record["arguments"] == ["seed=3", "--output", "job"]
    assert record["fingerprint"] == train("seed=3").fingerprint() != train().fingerprint()
    assert record["commit"] == subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert record["version"] in subprocess.check_output([find_binary(), "--version"], text=True).split()


def test_no_file_has_the_value_of_a_variable(train, monkeypatch, capsys):
    monkeypatch.setenv("SCRIPT_TOKEN", "hunter2-secret")
    write({"configs/model/small.toml": 'token = "${env:SCRIPT_TOKEN:-none}"\nurl = "db://${model.token}"'})
    line = "note=${env:SCRIPT_TOKEN} --output job"
    assert train(line)["model.url"] == "db://hunter2-secret"
    assert train(f"{line} seed=2")["note"] == "hunter2-secret"
    run("-m", "seed=1,2", "--output", "grid")
    train("--print")
    train("--help")
    assert len(contents("job")) == len(contents("grid")) == 4
    assert b"hunter2" not in b"".join(contents(".").values())
    assert "hunter2" not in capsys.readouterr().out
    monkeypatch.delenv("SCRIPT_TOKEN")
    with pytest.raises(regimen.ConfigError, match="SCRIPT_TOKEN"):
        train("--config grid/trial-0/config.toml")


@pytest.mark.parametrize("again", ["--config {}/config.toml", "--output {}"])
def test_relative_paths_of_a_record_lead_to_the_same_files(train, tmp_path, monkeypatch, again):
    block = '{ "@script_data" = "file.v1", path = "a.txt" }'
    write({"configs/model/small.toml": f"vocab = {block}\nother = {block}", "more/x.toml": f"data = {block}"})
    first = train("--use more/x.toml model.other.path=b.txt --output runs/first")
    monkeypatch.chdir("runs")
    for config in [first, train(again.format("first"))]:
        built = [config.build(path) for path in ["model.vocab", "model.other", "data"]]
        assert built == [tmp_path / each for each in ["configs/model/a.txt", "b.txt", "more/a.txt"]]
        assert config.fingerprint() == first.fingerprint()


def test_a_resume_starts_from_the_latest_record_and_overwrites_none(train):
    first = train("model=large seed=3 --output job").values
    before = contents("job")
    shutil.rmtree("configs")
    assert train("--output job").values == train("--output job seed=3").values == first
    assert names("job") == ["config.toml", "launch-2.json", "launch-3.json", "launch.json"]
    train("--output job model.depth=5")
    last = train("--output job")
    assert (last["seed"], last["model"]) == (3, {"width": 512, "depth": 5})
    assert [name for name in names("job") if "config" in name] == ["config-2.toml", "config.toml"]
    assert launch("job/launch-5.json")["record"] == "config-2.toml"
    assert before.items() <= contents("job").items()


def test_the_tenth_record_is_later_than_the_ninth(train):
    for seed in range(11):
        train(f"--output job seed={seed}")
    assert train("--output job")["seed"] == 10


@pytest.mark.parametrize(
    "line",
    [
        "model=large +experiment=big",
        "model=[small,large] experiment=[]",
        "--use model=large --use debug.toml seed=3",
        "~note +extra=1",
        "~model.depth +model.depth=2",
        "~experiment",
        "+sizes=[1,2,3] ~sizes.0",
        "note=mine ~note",
    ],
)
def test_the_same_command_resumes_with_the_same_config(train, line):
    first = train(f"{line} --output job").values
    for each in [line, line, "", line]:
        assert train(f"{each} --output job").values == first
    assert "config-2.toml" not in names("job")


@pytest.mark.parametrize(
    ("lines", "path", "value"),
    [
        (["--use debug.toml seed=3", "--use debug.toml --use empty.toml"], "seed", 3),
        (["--use debug.toml seed=3", "--use debug.toml"], "seed", 3),
        (["--use debug.toml", "--use other.toml", "--use debug.toml"], "seed", 99),
        (["--use debug.toml", *["--use debug.toml --use other.toml"] * 2], "seed", 7),
        (["--use debug.toml", "--use other.toml", "--use debug.toml --use other.toml"], "seed", 7),
        (["--use debug.toml", "--config configs/train.toml", "--use debug.toml"], "seed", 99),
        (["+sizes=[1,2] ~sizes.0", "+sizes=[3,4] ~sizes.0"], "sizes", [4]),
        (["+sizes=[1,2,3]", "~sizes.0", "~sizes.0 seed=2"], "sizes", [2, 3]),
        (["~note", "seed=2", "~note"], "seed", 2),
        (["~model.depth", "+model.depth=2", "~model.depth"], "model", {"width": 64}),
        (["~model.depth", "--config configs/train.toml", "~model.depth"], "model", {"width": 64}),
    ],
)
def test_an_argument_applies_again_only_if_a_later_launch_has_undone_it(train, lines, path, value):
    write({"other.toml": "seed = 7", "empty.toml": ""})
    configs = [train(f"{line} --output job") for line in lines]
    assert configs[-1][path] == value


def test_a_launch_whose_config_is_not_written_yet_does_not_count(train):
    """So another rank finds the folder while rank 0 is between its two files."""
    train("--output job")
    first = train("--output job --use debug.toml ~note").values
    Path("job/config-2.toml").unlink()
    assert train("--output job --use debug.toml ~note").values == first


@pytest.mark.parametrize("choice", ["model=small", "--use model=small", "+experiment=big", "~model"])
def test_a_resume_refuses_another_choice(train, choice):
    train("model=large --output job")
    before = contents("job")
    with pytest.raises(ValueError, match="would choose again"):
        train(f"{choice} --output job")
    assert contents("job") == before


def test_a_record_that_runs_again_refuses_another_choice(train):
    train("model=large --output job")
    assert train("--config job/config.toml model=large")["model.width"] == 512
    with pytest.raises(ValueError, match="would choose again"):
        train("--config ./job/config.toml +experiment=big")


def test_an_edit_that_the_checkpoint_refuses_is_not_kept(train):
    def refuse(config):
        raise regimen.StateError("the past was edited")

    train("seed=3 --output job")
    with pytest.raises(regimen.StateError, match="does not keep this edit"):
        regimen.main("absent.toml")(refuse)(["seed=4", "--output", "job"])
    assert train("--output job")["seed"] == 3
    assert "seed = 4" in Path("job/refused-config-2.toml").read_text()


@pytest.mark.parametrize("axis", ["+fold=range(3)", "note=choice(a,b)", "model=glob(*)"])
def test_an_axis_in_hydras_words_is_refused(train, axis):
    with pytest.raises(ValueError, match="list the values with commas"):
        train(f"-m {axis}")


def test_config_and_output_start_from_the_files_again(train):
    train("model=large seed=3 --output job")
    for line in ["--config configs/train.toml model=small", "model=small"]:
        config = train(f"{line} --output job")
        assert (config["seed"], config["model.width"]) == (1, 64)


@pytest.mark.parametrize("text", ["{", "[]", "{}"])
def test_a_damaged_record_of_a_launch_is_named(train, text):
    train("--output job")
    write({"job/launch.json": text})
    with pytest.raises(ValueError, match=r"launch\.json is not the record of a launch"):
        train("--output job")


def test_a_part_with_a_space_in_its_name_resumes():
    write({"configs/model/a b.toml": "width = 7"})
    assert [run("model=a b", "--output", "job")[0]["model"]["width"] for _ in range(2)] == [7, 7]


def test_a_resume_says_what_it_starts_from():
    assert "resuming" not in finish(start("--output", "job"))[2]
    assert "resuming from its config.toml; to start from your files" in finish(start("--output", "job"))[2]


@pytest.mark.parametrize("lost", ["config.toml", "launch.json"])
def test_half_a_folder_is_refused(train, lost):
    train("seed=5 --output job")
    Path("job", lost).unlink()
    with pytest.raises(Exception, match="only one of config.toml and launch.json"):
        train("--output job")
    assert train("--output job --config configs/train.toml")["seed"] == 1


def test_a_resume_warns_of_a_variable_that_has_changed(train, monkeypatch):
    train("note=${env:SCRIPT_NOTE:-none} --output job")
    monkeypatch.setenv("SCRIPT_NOTE", "one")
    with pytest.warns(regimen.ConfigWarning, match="other values than at the last launch"):
        train("--output job")


def test_save_keeps_a_record(train):
    config = train("--output job")
    config.save("job/config.toml")
    for name in ("config.toml", "config-2.toml"):
        with pytest.raises(regimen.JobError, match="would pass for the record"):
            config.replace({"seed": 99}).save(config.output / name)
    assert train("--output job")["seed"] == 1


def test_an_argument_that_is_not_utf_8():
    status, _, errors = finish(start(os.fsdecode(b"note=caf\xe9")))
    assert status == 2 and "is not UTF-8" in errors and "Traceback" not in errors
