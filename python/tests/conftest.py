import itertools

import pytest

import regimen


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Returns a function that loads a config from its text. A block `data` of given.v1 gets the sizes of job_support."""
    monkeypatch.chdir(tmp_path)
    numbers = itertools.count()

    def load(text, *overrides, **options):
        path = tmp_path / f"run{next(numbers)}.toml"
        path.write_text(text)
        if '"given.v1"' in text and "sizes" not in options:
            options["sizes"] = {"data": pytest.importorskip("job_support").SIZES}
        return regimen.load(path, overrides, **options)

    return load
