"""Running Go. A failure ends the build with a message and no traceback, since pip shows users all of it."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from ._project import ROOT
from ._targets import Target

_COMMAND = "./cmd/regimen"
_LICENCE_NAME = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def compile_binary(target: Target) -> bytes:
    """Return the binary for a target, without its debugging symbols."""
    # Go takes the version from the nearest repository. Around an unpacked archive, that is someone else's.
    stamp = "auto" if (ROOT / ".git").exists() else "false"
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder, target.binary_name)
        _go(target, "build", "-trimpath", "-ldflags=-s -w", f"-buildvcs={stamp}", "-o", str(binary), _COMMAND)
        return binary.read_bytes()


def linked_licences(target: Target) -> dict[str, bytes]:
    """Return the licences of the modules that the binary links, by the module's path and the file's name."""
    template = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
    modules = _go(target, "list", "-buildvcs=false", "-deps", "-f", template, _COMMAND).splitlines()
    modules.append("go " + _go(target, "env", "GOROOT").strip())
    licences = {}
    for line in sorted(set(modules)):
        module, folder = line.split(" ", 1)
        for file in sorted([*Path(folder).glob("*"), *Path(folder).glob("licenses/*")]):
            name = file.relative_to(folder).as_posix()
            if file.is_file() and _LICENCE_NAME.search(name):
                licences[f"{module}/{name}"] = file.read_bytes()
    return licences


def _go(target: Target, *arguments: str) -> str:
    go = shutil.which("go")
    if go is None:
        raise SystemExit(
            f"Building regimen from source needs Go {_oldest_go()} or later, and there is no `go` on PATH.\n"
            "Install Go, or install a wheel of regimen, which has the binary inside."
        )
    settings = {
        "GOOS": target.goos,
        "GOARCH": target.goarch,
        # A wheel must run on every machine that its tags name, whatever the builder's own settings are.
        "CGO_ENABLED": "0",
        "GOAMD64": "v1",
        "GOARM64": "v8.0",
        "GOWORK": "off",
    }
    result = subprocess.run(
        [go, *arguments],
        cwd=ROOT,
        env={**os.environ, **settings},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=False,
    )
    if result.returncode != 0:
        raise SystemExit(
            f"`go {arguments[0]}` failed, for the reason above. regimen needs Go {_oldest_go()} or later."
        )
    return result.stdout


def _oldest_go() -> str:
    lines = (ROOT / "go.mod").read_text(encoding="utf-8").splitlines()
    return next(line.removeprefix("go ") for line in lines if line.startswith("go "))
