"""Swapping files in, removing keys, and leaving keys out of a fingerprint."""

import pickle
import shutil
from pathlib import Path

import pytest

import regimen


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("conf/model").mkdir(parents=True)
    Path("conf/run.toml").write_text("seed = 1\nmodel = { width = 64, dropout = 0.5 }")
    Path("conf/model/large.toml").write_text("width = 512")
    Path("seed=2.toml").write_text("seed = 2")


def test_copies_keep_the_uses_without_their_files():
    config = regimen.load("conf/run.toml", use=["model=large", Path("seed=2.toml")])
    pickled = pickle.dumps(config)
    shutil.rmtree("conf")
    Path("seed=2.toml").unlink()
    for copy in [config, config.replace([]), pickle.loads(pickled)]:
        assert copy.values == {"seed": 2, "model": {"width": 512}}


@pytest.mark.parametrize("overrides", [["~model"], {"~model": None}])
def test_an_override_removes_a_key(overrides):
    assert regimen.load("conf/run.toml", overrides).values == {"seed": 1}


def test_a_fingerprint_ignores_keys():
    config = regimen.load("conf/run.toml")
    assert config.fingerprint(ignore=["seed"]) == config.replace(["~seed"]).fingerprint()
    with pytest.raises(regimen.ConfigError, match="no key sead"):
        config.fingerprint(ignore=["sead"])
    with pytest.raises(TypeError, match="list of key paths"):
        config.fingerprint(ignore="seed")


def test_mistakes():
    with pytest.raises(regimen.ConfigError, match="did you mean large"):
        regimen.load("conf/run.toml", use=["model=lage"])
    with pytest.raises(TypeError, match="must be a list"):
        regimen.load("conf/run.toml", use="model=large")
    with pytest.raises(TypeError, match="must be None"):
        regimen.load("conf/run.toml", {"~seed": 1})
