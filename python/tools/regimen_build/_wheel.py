"""Writing a wheel. The binary is its one script, so an installer puts it beside `python`, on PATH."""

import base64
import csv
import hashlib
import io
import os
import stat
import zipfile
from pathlib import Path

from ._go import compile_binary, linked_licences
from ._project import ROOT, SOURCE, STEM, metadata, package_files
from ._targets import Target

_INFO = f"{STEM}.dist-info"
_SCRIPTS = f"{STEM}.data/scripts"


def write_wheel(folder: Path, target: Target) -> Path:
    """Write the wheel for a target into a folder, and return its path."""
    package = {file.relative_to(SOURCE).as_posix(): file.read_bytes() for file in package_files()}
    return _write(folder, target, package)


def write_editable_wheel(folder: Path, target: Target) -> Path:
    """Write a wheel that has the binary, and that imports the package from this checkout."""
    return _write(folder, target, {"regimen.pth": os.fsencode(SOURCE) + b"\n"})


def _write(folder: Path, target: Target, package: dict[str, bytes]) -> Path:
    files = {
        **package,
        f"{_SCRIPTS}/{target.binary_name}": compile_binary(target),
        f"{_INFO}/METADATA": metadata(),
        f"{_INFO}/WHEEL": _description(target),
        f"{_INFO}/licenses/LICENSE": (ROOT / "LICENSE").read_bytes(),
    }
    for name, text in linked_licences(target).items():
        files[f"{_INFO}/licenses/{name}"] = text
    files[f"{_INFO}/RECORD"] = _record(files)

    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{STEM}-py3-none-{'.'.join(target.platform_tags)}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            archive.writestr(_entry(name), data, zipfile.ZIP_DEFLATED)
    return wheel


def _entry(name: str) -> zipfile.ZipInfo:
    # The entry keeps the default date, so that the same source gives the same wheel.
    entry = zipfile.ZipInfo(name)
    permissions = 0o755 if name.startswith(_SCRIPTS) else 0o644
    entry.external_attr = (stat.S_IFREG | permissions) << 16
    entry.create_system = 3  # Unix, which tells readers that the entry has permissions.
    return entry


def _description(target: Target) -> bytes:
    lines = ["Wheel-Version: 1.0", "Generator: regimen_build", "Root-Is-Purelib: false"]
    lines += [f"Tag: py3-none-{tag}" for tag in target.platform_tags]
    return "".join(line + "\n" for line in lines).encode()


def _record(files: dict[str, bytes]) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(data)])
    rows.writerow([f"{_INFO}/RECORD", "", ""])
    return text.getvalue().encode()
