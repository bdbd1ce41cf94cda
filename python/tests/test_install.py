"""Installing with pip, from a wheel, a source archive and a git URL. The builds need Go and the checkout."""

import base64
import csv
import email
import hashlib
import importlib.metadata
import os
import re
import shutil
import struct
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from regimen._versions import OLDEST

CHECKOUT = Path(os.environ.get("REGIMEN_CHECKOUT", Path(__file__).resolve().parents[2]))
BUILD_WHEELS = CHECKOUT / "python" / "tools" / "build_wheels.py"
LOAD_A_CONFIG = "import regimen; print(regimen.load('run.toml').values['lr']['rate'], regimen.__file__)"

pytest.importorskip("pip")
pytest.importorskip("hatchling")
pytestmark = [
    pytest.mark.skipif(shutil.which("go") is None, reason="Go is not installed"),
    pytest.mark.skipif(not BUILD_WHEELS.exists(), reason="there is no checkout"),
    pytest.mark.skipif(os.name != "posix", reason="the tests know only the layout of a POSIX environment"),
]


def run(*command, cwd=None, succeeds=True, **variables):
    """Run a command that knows no other copy of regimen, and return all that it prints."""
    inherited = {name: value for name, value in os.environ.items() if name not in ("REGIMEN", "PYTHONPATH")}
    result = subprocess.run(
        command,
        cwd=cwd,
        env={**inherited, "PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1", **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert (result.returncode == 0) == succeeds, result.stdout
    return result.stdout


def call_backend(hook, folder, **variables):
    script = f"import hatchling.build; print(hatchling.build.{hook}({str(folder)!r}))"
    output = run(sys.executable, "-c", script, cwd=CHECKOUT, **variables)
    return folder / output.splitlines()[-1]


def read_metadata(wheel):
    with zipfile.ZipFile(wheel) as archive:
        [name] = [name for name in archive.namelist() if name.endswith("/METADATA")]
        return email.message_from_bytes(archive.read(name))


class Environment:
    """A fresh virtual environment, and a config to try it on."""

    def __init__(self, folder):
        self.folder = folder
        self.bin = folder / "venv" / "bin"
        venv.create(folder / "venv", symlinks=True)
        (folder / "run.toml").write_text('lr = { "@schedules" = "constant.v1", rate = 0.25 }\n')

    def pip(self, *arguments, **options):
        return run(sys.executable, "-m", "pip", "--python", self.bin / "python", *arguments, **options)

    def load_a_config(self, **variables):
        """Use the package with nothing on PATH, and return the file that it was imported from."""
        output = run(self.bin / "python", "-c", LOAD_A_CONFIG, cwd=self.folder, PATH="", **variables)
        rate, file = output.strip().split(" ", 1)
        assert rate == "0.25"
        return Path(file)

    def assert_has_regimen(self):
        assert self.load_a_config().is_relative_to(self.folder / "venv")
        script = "import importlib.metadata; print(importlib.metadata.version('regimen'))"
        version = run(self.bin / "python", "-c", script)
        assert run("regimen", "--version", PATH=str(self.bin)) == f"regimen version v{version}"


@pytest.fixture
def fresh(tmp_path):
    folder = tmp_path / "with a space"
    folder.mkdir()
    return Environment(folder)


@pytest.fixture(scope="module")
def build_tools(tmp_path_factory):
    """Return the options by which pip builds in isolation, from wheels of the hatchling that is installed."""
    folder = tmp_path_factory.mktemp("tools")
    wanted = {"hatchling", "editables"}
    while wanted:
        tool = importlib.metadata.distribution(wanted.pop())
        wanted |= {re.match(r"[\w-]+", each)[0] for each in tool.requires or [] if ";" not in each}
        name = f"{tool.name.replace('-', '_')}-{tool.version}-py3-none-any.whl"
        with zipfile.ZipFile(folder / name, "w", strict_timestamps=False) as archive:
            for file in tool.files:
                if ".." not in file.parts and file.suffix != ".pyc" and file.name != "direct_url.json":
                    archive.write(file.locate(), file)
    return ["--no-cache-dir", "--find-links", folder]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    # Someone who cross-compiles may have these set, and they must not reach a wheel for this machine.
    return call_backend("build_wheel", tmp_path_factory.mktemp("wheel"), GOOS="plan9", CGO_ENABLED="1")


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    return call_backend("build_sdist", tmp_path_factory.mktemp("sdist"), PATH="")


def test_a_wheel_installs_without_go_and_uninstalls(fresh, wheel):
    fresh.pip("install", wheel, PATH="")
    fresh.assert_has_regimen()
    fresh.pip("uninstall", "--yes", "regimen")
    assert not list(fresh.folder.rglob("regimen*"))


def test_the_package_finds_its_binary_after_target(fresh, wheel):
    target = fresh.folder / "target"
    fresh.pip("install", "--target", target, wheel)
    assert fresh.load_a_config(PYTHONPATH=str(target)).is_relative_to(target)


def test_the_package_finds_its_binary_after_prefix(fresh, wheel):
    prefix = fresh.folder / "prefix"
    fresh.pip("install", "--prefix", prefix, wheel)
    [packages] = prefix.glob("*/*/site-packages")
    assert fresh.load_a_config(PYTHONPATH=str(packages)).is_relative_to(prefix)


def test_a_source_archive_installs_with_go(fresh, sdist, build_tools):
    fresh.pip("install", *build_tools, sdist)
    fresh.assert_has_regimen()


def test_a_source_archive_says_that_it_needs_go(fresh, sdist, build_tools):
    output = fresh.pip("install", *build_tools, sdist, PATH="", succeeds=False)
    assert "there is no `go` on PATH" in output
    assert "Traceback" not in output


def test_a_git_url_installs_with_go(fresh, sdist, build_tools):
    shutil.unpack_archive(sdist, fresh.folder)
    [repository] = fresh.folder.glob("regimen-*")
    commit = "git init; git add .; git -c user.name=test -c user.email=test@example.com commit -m start"
    run("sh", "-ec", commit, cwd=repository, GIT_CONFIG_GLOBAL=os.devnull)
    fresh.pip("install", *build_tools, f"git+{repository.as_uri()}")
    fresh.assert_has_regimen()


def test_an_editable_install_imports_from_the_checkout(fresh, build_tools):
    fresh.pip("install", *build_tools, "--editable", CHECKOUT)
    assert fresh.load_a_config().is_relative_to(CHECKOUT.resolve())


def test_a_wheel_records_its_files_and_holds_the_binary_once(wheel):
    with zipfile.ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    [record] = [name for name in files if name.endswith("/RECORD")]
    rows = {name: rest for name, *rest in csv.reader(files.pop(record).decode().splitlines())}
    assert rows.keys() == {record, *files}
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        assert rows[name] == [f"sha256={digest}", str(len(data))]

    [binary] = [name for name, data in files.items() if len(data) > 1_000_000]
    assert binary.endswith(".data/scripts/regimen")
    assert b"CGO_ENABLED=0" in files[binary]
    assert "regimen/py.typed" in files


# A phrase that tells each licence. Freetype offers the GPL as an alternative to the FTL, and we take the FTL.
LICENCE_PHRASES = {
    "Apache-2.0": r"Apache License,? Version 2\.0",
    "BSD-2-Clause": r"Redistributions in binary form(?!.*endorse or promote)",
    "BSD-3-Clause": r"Redistributions in binary form.*endorse or promote",
    "CC-BY-4.0": r"Creative Commons Attribution 4\.0",
    "FTL": r"FreeType (Project )?License",
    "ISC": r"Permission to use, copy, modify, and(/or)? distribute this software for any purpose",
    "MIT": r"Permission is hereby granted, free of charge, to any person obtaining a copy of this software",
    "OFL-1.1": r"SIL Open Font License",
}


def test_the_metadata_has_the_licences_of_all_that_the_binary_links(wheel, tmp_path):
    shutil.unpack_archive(wheel, tmp_path, "zip")
    [binary], [folder] = tmp_path.glob("*.data/scripts/regimen"), tmp_path.glob("*.dist-info/licenses")
    metadata = read_metadata(wheel)
    files = metadata.get_all("License-File")
    assert sorted(files) == sorted(str(f.relative_to(folder)) for f in folder.rglob("*") if f.is_file())
    modules = re.findall(r"\tdep\t(\S+)", run("go", "version", "-m", binary))
    assert "github.com/spf13/cobra" in modules
    for module in ["go", *modules]:
        assert any(file.startswith(f"linked/{module}/") for file in files), f"{module} has no licence file"

    found = set()
    for file in files:
        text = " ".join((folder / file).read_text(errors="replace").split())
        licences = {
            name for name, phrase in LICENCE_PHRASES.items() if re.search(phrase, text, re.IGNORECASE)
        }
        assert licences or re.search(r"NOTICE|freetype/licenses/gpl", file), f"{file} has an unknown licence"
        found |= licences
    assert set(metadata["License-Expression"].split(" AND ")) == found, (
        "set project.license in pyproject.toml"
    )


def test_the_extras_and_ci_have_the_oldest_versions_that_the_package_accepts(wheel):
    metadata = read_metadata(wheel)
    oldest = {use: "{}.{}".format(*version) for use, version in OLDEST.items()}
    extras = {
        "torch": ["torch"],
        "lightning": ["torch", "lightning"],
        "transformers": ["torch", "transformers", "accelerate"],
    }
    assert sorted(metadata.get_all("Provides-Extra")) == sorted(extras)
    assert sorted(metadata.get_all("Requires-Dist")) == sorted(
        f"{name}>={oldest[name]}; extra == '{extra}'" for extra, names in extras.items() for name in names
    )
    script = (CHECKOUT / ".ci" / "run").read_text().replace("pytorch-cpu", "torch")
    for use, version in oldest.items():
        assert f" {use.split()[0]}={version}." in script


def test_a_wheel_for_another_system_has_the_tag_that_its_binary_needs(fresh):
    run(sys.executable, BUILD_WHEELS, "--out", fresh.folder, "--target", "macos-arm64")
    [wheel] = fresh.folder.glob("*.whl")
    target = fresh.folder / "target"
    fresh.pip("install", "--target", target, "--platform", "macosx_12_0_arm64", "--no-deps", wheel)

    binary = (target / "bin" / "regimen").read_bytes()
    mach_o_64, arm64 = 0xFEEDFACF, 0x0100000C
    assert struct.unpack_from("<2I", binary) == (mach_o_64, arm64)
    build_version, command_size, macos, version_12 = 0x32, 24, 1, 12 << 16
    assert struct.pack("<4I", build_version, command_size, macos, version_12) in binary[:4096]
