"""What pyproject.toml says about the project, and the files of its package."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SOURCE = ROOT / "python"

_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

# The names of the archives, and of the folders in them, start with this.
STEM = f"{_PROJECT['name']}-{_PROJECT['version']}"

# The fields of the core metadata, by the keys of the project table that they come from.
_FIELDS = {
    "name": "Name",
    "version": "Version",
    "description": "Summary",
    "license": "License-Expression",
    "license-files": "License-File",
    "requires-python": "Requires-Python",
    "dependencies": "Requires-Dist",
    "classifiers": "Classifier",
}


def metadata() -> bytes:
    """Return the project's core metadata, which both kinds of archive carry."""
    unknown = sorted(_PROJECT.keys() - _FIELDS.keys() - {"readme", "optional-dependencies"})
    if unknown:
        raise SystemExit(f"pyproject.toml: the build backend does not support project.{unknown[0]}")
    lines = ["Metadata-Version: 2.4", "Description-Content-Type: text/markdown"]
    for key, field in _FIELDS.items():
        value = _PROJECT[key]
        items = value if isinstance(value, list) else [value]
        lines += [f"{field}: {item}" for item in items]
    for extra, requirements in _PROJECT["optional-dependencies"].items():
        lines.append(f"Provides-Extra: {extra}")
        lines += [f'Requires-Dist: {requirement}; extra == "{extra}"' for requirement in requirements]
    readme: str = (ROOT / _PROJECT["readme"]).read_text(encoding="utf-8")
    return "\n".join([*lines, "", readme]).encode()


def package_files() -> list[Path]:
    """Return the files of the package `regimen`."""
    package = SOURCE / "regimen"
    return sorted([*package.rglob("*.py"), package / "py.typed"])
