"""The project file, which `load` reads only when asked."""

import pickle
from pathlib import Path

import pytest

import regimen


def test_the_project_file_is_read_only_when_asked(tmp_path: Path) -> None:
    (tmp_path / ".regimen.toml").write_text('components = ["parts.toml"]')
    (tmp_path / "parts.toml").write_text('[gadgets."lever.v1"]\nparams.arm = { type = "int", default = 3 }')
    run = tmp_path / "configs" / "run.toml"
    run.parent.mkdir()
    run.write_text('gadget = { "@gadgets" = "lever.v1" }')

    with pytest.raises(regimen.ConfigError, match="unknown-registry"):
        regimen.load(run)
    with regimen.load(run, project=True) as config:
        assert config.values["gadget"]["arm"] == 3

        # Copies keep the project that the config saw, even if a nearer one appears.
        (tmp_path / ".regimen.toml").unlink()
        (run.parent / ".regimen.toml").write_text("stepz = []")
        assert config.replace(["gadget.arm=4"]).values["gadget"]["arm"] == 4
        assert pickle.loads(pickle.dumps(config)).values == config.values
    with pytest.raises(regimen.ConfigError, match="did you mean steps"):
        regimen.load(run, project=True)
