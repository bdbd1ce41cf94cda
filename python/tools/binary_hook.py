"""The hook by which hatchling puts the binary in a wheel, with the licences of what that binary links.

The binary is the wheel's one script, so an installer puts it beside `python`, on PATH.
"""

import os
import platform
import re
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parents[2]
# Hatchling takes licence files only from inside the project. Git ignores this folder.
STAGING = ROOT / "linked"
COMMAND = "./cmd/regimen"
LICENCE_NAME = re.compile(r"(licen[cs]e|copying|notice)(?!.*\.go$)", re.IGNORECASE)

# The platform tags of each target. The binary links no C library, so one wheel serves both glibc and musl.
# macOS 12 is the oldest that the binaries of Go 1.26 run on.
TARGETS = {
    "linux-amd64": "manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux-arm64": "manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "macos-amd64": "macosx_12_0_x86_64",
    "macos-arm64": "macosx_12_0_arm64",
    "windows-amd64": "win_amd64",
    "windows-arm64": "win_arm64",
}


class BinaryHook(BuildHookInterface[Any]):
    """Builds for the target that REGIMEN_WHEEL_TARGET names, or else for the running Python."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        target, tags = chosen_target()
        self.scratch = tempfile.TemporaryDirectory()
        binary = Path(self.scratch.name, "regimen.exe" if tags.startswith("win") else "regimen")
        module = go(target, "list", "-m").strip()
        flags = f"-ldflags=-s -w -X {module}/cli/internal/identity.packageVersion=v{self.metadata.version}"
        # Go records the commit of the nearest repository. Around an unpacked archive, that is someone else's.
        stamp = "auto" if (ROOT / ".git").exists() else "false"
        go(target, "build", "-trimpath", flags, f"-buildvcs={stamp}", "-o", str(binary), COMMAND)
        build_data["shared_scripts"][str(binary)] = binary.name
        build_data.update(tag=f"py3-none-{tags}", pure_python=False)

        for name, file in sorted(linked_licences(target).items()):
            (STAGING / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, STAGING / name)
            # Hatchling has matched project.license-files before any hook runs.
            self.metadata.core.license_files.append(f"{STAGING.name}/{name}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
        shutil.rmtree(STAGING)


def chosen_target() -> tuple[str, str]:
    """Return the target and its platform tags. On a system that is not in TARGETS, the target is empty."""
    if named := os.environ.get("REGIMEN_WHEEL_TARGET"):
        return named, TARGETS[named]
    tag = re.sub(r"[-.]", "_", sysconfig.get_platform())
    if tag.startswith("macosx"):
        tag = (
            f"macosx_12_0_{platform.machine()}"  # The platform of a universal Python names no one processor.
        )
    portable_tag = tag.replace("linux_", "manylinux2014_")
    return next((each for each in TARGETS.items() if portable_tag in each[1].split(".")), ("", tag))


def linked_licences(target: str) -> dict[str, Path]:
    """Return the licence files of Go and of the linked packages, by their paths under their modules' paths."""
    goroot = Path(go(target, "env", "GOROOT").strip())
    licences = {f"go/{file.name}": file for file in goroot.glob("LICENSE")}
    template = "{{if and .Module (not .Module.Main)}}{{.Module.Path}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"
    for line in go(target, "list", "-buildvcs=false", "-deps", "-f", template, COMMAND).splitlines():
        module, top, package = line.split("\t")
        # A package that was copied into a module may have a licence of its own.
        inside = Path(package).relative_to(top)
        for folder in [inside, *inside.parents, Path("licenses")]:
            for file in Path(top, folder).glob("*"):
                name = file.relative_to(top).as_posix()
                if file.is_file() and LICENCE_NAME.search(name):
                    licences[f"{module}/{name}"] = file
    return licences


def go(target: str, *arguments: str) -> str:
    """Run Go. A failure ends the build with a message and no traceback, since pip shows users all of it."""
    oldest = re.findall(r"(?m)^go (\S+)", (ROOT / "go.mod").read_text(encoding="utf-8"))[0]
    needs_go = f"Building regimen from source needs Go {oldest} or later"
    if shutil.which("go") is None:
        raise SystemExit(
            f"{needs_go}, and there is no `go` on PATH.\n"
            "Install Go, or install a wheel of regimen, which has the binary inside."
        )
    # Go takes an empty name to mean its own system.
    goos, _, goarch = target.replace("macos", "darwin").partition("-")
    # A wheel must run on every machine that its tags name, whatever the builder's own settings are.
    portable = {"CGO_ENABLED": "0", "GOAMD64": "v1", "GOARM64": "v8.0", "GOWORK": "off"}
    variables = {**os.environ, **portable, "GOOS": goos, "GOARCH": goarch}
    try:
        return subprocess.check_output(["go", *arguments], cwd=ROOT, env=variables, encoding="utf-8")
    except subprocess.CalledProcessError:
        raise SystemExit(f"`go {arguments[0]}` failed, for the reason above. {needs_go}.") from None
