"""Writing the source archive, which holds what a wheel is built from."""

import io
import os
import tarfile
import time
from collections.abc import Iterator
from pathlib import Path

from ._project import ROOT, STEM, metadata, package_files

_TOP_FILES = ["LICENSE", "README.md", "go.mod", "go.sum", "pyproject.toml"]
_FOLDERS_THAT_THE_BINARY_DOES_NOT_USE = {"bench", "docs", "editors", "examples", "python", "testdata"}


def write_sdist(folder: Path) -> Path:
    """Write the source archive into a folder, and return its path. This needs neither Go nor git."""
    sources = [ROOT / name for name in _TOP_FILES]
    sources += [*package_files(), *Path(__file__).resolve().parent.glob("*.py"), *_go_files()]
    files = {file.relative_to(ROOT).as_posix(): file.read_bytes() for file in sorted(sources)}
    files["PKG-INFO"] = metadata()

    folder.mkdir(parents=True, exist_ok=True)
    sdist = folder / f"{STEM}.tar.gz"
    with tarfile.open(sdist, "w:gz") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(f"{STEM}/{name}")
            entry.size = len(data)
            entry.mtime = int(time.time())
            archive.addfile(entry, io.BytesIO(data))
    return sdist


def _go_files() -> Iterator[Path]:
    for folder, subfolders, names in os.walk(ROOT):
        subfolders[:] = [name for name in subfolders if _may_hold_source(name)]
        for name in names:
            if name.endswith(".go") and not name.endswith("_test.go"):
                yield Path(folder, name)


def _may_hold_source(folder_name: str) -> bool:
    return not folder_name.startswith(".") and folder_name not in _FOLDERS_THAT_THE_BINARY_DOES_NOT_USE
