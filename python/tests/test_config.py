"""Loading a config: its values, overrides, errors, warnings and snapshot."""

import datetime as dt
import json
import math
import os
import pickle
import subprocess
import sys
import warnings
from copy import deepcopy
from pathlib import Path

import pytest

import regimen
from regimen._binary import find_binary

WASTEFUL = """
[run]
"@runs" = "run.v1"
steps = 1000
batch_size = 8

[lr]
"@schedules" = "warmup_cosine.v1"
max_rate = 1.0
warmup_steps = 10
total_steps = 100
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(text, overrides=()):
    Path("run.toml").write_text(text, encoding="utf-8")
    return regimen.load(Path("run.toml"), overrides)


def test_values_have_real_types_and_keep_their_order():
    config = load("""
        z = [1, 1.0, -0.0, 1e300, 9223372036854775807, true, "nan", "2024-01-02", "${null}", -inf, nan]
        day = 2024-01-02
        a = { at = 07:32:00.5, local = 2024-01-02T03:04:05, zoned = [2024-01-02T03:04:05+02:00] }
    """)
    zone = dt.timezone(dt.timedelta(hours=2))
    expected = {
        "z": [1, 1.0, -0.0, 1e300, 2**63 - 1, True, "nan", "2024-01-02", None, -math.inf, math.nan],
        "day": dt.date(2024, 1, 2),
        "a": {
            "at": dt.time(7, 32, 0, 500_000),
            "local": dt.datetime(2024, 1, 2, 3, 4, 5),  # noqa: DTZ001
            "zoned": [dt.datetime(2024, 1, 2, 3, 4, 5, tzinfo=zone)],
        },
    }
    config.values["z"].clear()
    assert repr(config.values) == repr(expected)


@pytest.mark.filterwarnings("ignore::regimen.ConfigWarning")
@pytest.mark.parametrize("replaced", ['"text"', "5"])
def test_a_mapping_keeps_its_types_whatever_it_replaces(replaced):
    config = load(f"key = {replaced}")
    texts = ["1e3", "true", "None", "null", "", '"a"\n\\\x00\x7f é😀', "[1]"]
    others = [7, 7.0, 1e-7, True, None, math.nan, -math.inf, dt.date(2024, 1, 2), dt.time(1, 2, 3)]
    for value in [*texts, *others, [1, None, ["2"]], {"a.b": {"": 1}}, {}]:
        assert repr(config.replace({"key": value}).values["key"]) == repr(value)


def test_strings_are_read_as_the_command_line_reads_them():
    values = load('name = "a"\nsteps = 1', ["name=12e34", "steps=5", "+more.on=true"]).values
    assert values == {"name": "12e34", "steps": 5, "more": {"on": True}}


def test_text_in_a_mapping_may_be_a_reference_but_a_path_is_not():
    values = load("x = 3", {"+a": "${x}", "+b": "$${x}", "+c": Path("${x}"), "+d": (1, 2)}).values
    assert values == {"x": 3, "a": 3, "b": "${x}", "c": "${x}", "d": [1, 2]}


@pytest.mark.parametrize(
    ("overrides", "error", "words"),
    [
        ("x=1", TypeError, "list of strings"),
        ([1], TypeError, "must be a string"),
        ({"x": object()}, TypeError, "cannot override x: .* type object"),
        ({"x": b"a"}, TypeError, "type bytes"),
        ({"x": {1: 2}}, TypeError, "a key must be a string"),
        ({"x": 2**64}, regimen.ConfigError, "x=18446744073709551616"),
        ({"y": 1}, regimen.ConfigError, "cannot override y"),
        ({"x=1": 2}, regimen.ConfigError, "x=1=2"),
        (["--x"], regimen.ConfigError, "not path=value"),
    ],
)
def test_bad_overrides_are_refused(overrides, error, words):
    with pytest.raises(error, match=words):
        load("x = 1", overrides)


def test_all_mistakes_come_at_once_and_survive_a_pickle():
    with pytest.raises(regimen.ConfigError) as caught:
        load('a = "${b}"\n[lr]\n"@schedules" = "constant.v1"\nrate = "high"')
    error = pickle.loads(pickle.dumps(caught.value))
    assert [(d.file, d.line, d.code, d.path) for d in error.diagnostics] == [
        ("run.toml", 1, "dangling-reference", "a"),
        ("run.toml", 4, "wrong-type", "lr.rate"),
    ]
    assert str(error) == command("resolve", "run.toml").stderr.rstrip("\n")


def test_a_missing_file_is_a_config_error():
    with pytest.raises(regimen.ConfigError, match="cannot read absent.toml"):
        regimen.load("absent.toml")


def command(*arguments):
    return subprocess.run([find_binary(), *arguments], capture_output=True, text=True, check=False)


def test_warnings_point_at_the_caller_and_are_not_repeated_by_replace():
    with pytest.warns(regimen.ConfigWarning, match="ends-early") as caught:
        load(WASTEFUL).replace({"lr.max_rate": 0.5})
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("env", "warns"),
    [
        ({"RANK": "1", "LOCAL_RANK": "0"}, False),
        ({"RANK": "0", "SLURM_PROCID": "1"}, True),
        ({"LOCAL_RANK": "1", "SLURM_PROCID": "0"}, False),
        ({"LOCAL_RANK": "0", "NODE_RANK": "1"}, False),
        ({"SLURM_PROCID": "3"}, False),
    ],
)
def test_only_rank_zero_warns(env, warns, monkeypatch):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        config = load(WASTEFUL)
    assert bool(caught) == warns
    assert [d.code for d in config.lint()] == ["ends-early"]


@pytest.mark.filterwarnings("ignore::regimen.ConfigWarning")
def test_lint_and_fingerprint_are_those_of_the_commands():
    config = load(WASTEFUL)
    assert config.fingerprint() == command("fingerprint", "run.toml").stdout.strip()
    assert config.fingerprint("lr") == command("fingerprint", "run.toml", "lr").stdout.strip()
    [printed] = json.loads(command("lint", "run.toml", "--format", "json").stdout)
    assert printed == {field: getattr(config.lint()[0], field) for field in printed}


def test_later_changes_reach_no_copy(tmp_path, monkeypatch):
    for folder in ["v1", "v2", "elsewhere"]:
        Path(folder).mkdir()
    Path("v1/base.toml").write_text('rate = 1\nuser = "${env:WHO}"')
    Path("v2/base.toml").write_text("rate = 2")
    Path("part.toml").write_text("width = 1")
    Path("current").symlink_to("v1")
    monkeypatch.setenv("WHO", "before")
    monkeypatch.setenv("DATA", "by_variable.csv")
    monkeypatch.setenv("UNUSED_TOKEN", "hunter2")
    config = load(
        """
        "@extends" = "current/base.toml"
        late = "${env:LATE:-unset}"
        a = { "@datasets" = "manifest.v1", path = "in_file.csv" }
        b = { "@datasets" = "manifest.v1", path = "${env:DATA}" }
        c = { "@datasets" = "manifest.v1", path = "replaced.csv" }
        """,
        ["c.path=by_override.csv", '+part={"@extends" = "part.toml"}'],
    )
    values, fingerprint = config.values, config.fingerprint()
    names = ["in_file.csv", "by_variable.csv", "by_override.csv"]
    assert [values[key]["path"] for key in "abc"] == [str(tmp_path / name) for name in names]
    pickled = pickle.dumps(config)
    assert b"hunter2" not in pickled

    for name in ["run.toml", "part.toml", "v1/base.toml", "current"]:
        os.remove(name)
    Path("current").symlink_to("v2")
    monkeypatch.setenv("WHO", "after")
    monkeypatch.setenv("LATE", "set")
    monkeypatch.setenv("UNUSED_TOKEN", "changed")
    monkeypatch.chdir("elsewhere")
    assert config.replace({"+t": "${env:UNUSED_TOKEN}"}).values["t"] == "hunter2"
    copies = [config.replace({}), deepcopy(config), deepcopy(config).replace([])]
    monkeypatch.setenv("WHO", "before")
    monkeypatch.delenv("LATE")
    copies += [pickle.loads(pickled), pickle.loads(pickled).replace([])]
    config.close()
    for copy in copies:
        assert (copy.values, copy.fingerprint()) == (values, fingerprint)


def test_a_variable_that_is_not_utf8_matters_only_if_it_is_used(monkeypatch):
    monkeypatch.setenv("ODD", os.fsdecode(b"\xff"))
    assert load("a = 1").values == {"a": 1}
    with pytest.raises(ValueError, match="ODD, whose value is not UTF-8"):
        load('a = "${env:ODD}"')


def test_a_failed_build_spoils_nothing():
    config = load('lr = { "@schedules" = "constant.v1", rate = 1.0 }\nagain = "${lr}"')
    schedule = config.build("lr")
    with pytest.raises(regimen.ConfigError, match="did you mean again"):
        config.build("agian")
    assert config.build("again") is schedule


def test_loading_imports_nothing_heavy():
    Path("run.toml").write_text("a = 1")
    code = "import sys, regimen; regimen.load('run.toml').values; print(*sys.modules)"
    env = {**os.environ, "PYTHONPATH": str(Path(regimen.__file__).parents[1]), "REGIMEN": find_binary()}
    modules = subprocess.check_output([sys.executable, "-S", "-c", code], text=True, env=env).split()
    assert not {"torch", "numpy", "importlib.metadata", "asyncio", "pydantic"} & set(modules)
