"""Installing with pip, from a wheel, a source archive and a git URL. The builds need Go and the checkout."""

import base64
import csv
import email
import hashlib
import os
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
    script = f"import regimen_build; print(regimen_build.{hook}({str(folder)!r}))"
    output = run(sys.executable, "-c", script, cwd=BUILD_WHEELS.parent, **variables)
    return folder / output.splitlines()[-1]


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
        assert "regimen version" in run("regimen", "--version", PATH=str(self.bin))


@pytest.fixture
def fresh(tmp_path):
    folder = tmp_path / "with a space"
    folder.mkdir()
    return Environment(folder)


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


def test_a_source_archive_installs_with_go(fresh, sdist):
    fresh.pip("install", "--no-cache-dir", "--no-build-isolation", sdist)
    fresh.assert_has_regimen()


def test_a_source_archive_says_that_it_needs_go(fresh, sdist):
    output = fresh.pip("install", "--no-cache-dir", sdist, PATH="", succeeds=False)
    assert "there is no `go` on PATH" in output
    assert "Traceback" not in output


def test_a_git_url_installs_with_go(fresh, sdist):
    shutil.unpack_archive(sdist, fresh.folder)
    [repository] = fresh.folder.glob("regimen-*")
    commit = "git init; git add .; git -c user.name=test -c user.email=test@example.com commit -m start"
    run("sh", "-ec", commit, cwd=repository, GIT_CONFIG_GLOBAL=os.devnull)
    fresh.pip("install", "--no-cache-dir", f"git+{repository.as_uri()}")
    fresh.assert_has_regimen()


def test_an_editable_install_imports_from_the_checkout(fresh):
    fresh.pip("install", "--editable", CHECKOUT)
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
    assert any(name.endswith("/licenses/github.com/spf13/cobra/LICENSE.txt") for name in files)


def test_the_extras_and_ci_have_the_oldest_versions_that_the_package_accepts(wheel):
    with zipfile.ZipFile(wheel) as archive:
        [name] = [name for name in archive.namelist() if name.endswith("/METADATA")]
        metadata = email.message_from_bytes(archive.read(name))
    oldest = {use: "{}.{}".format(*version) for use, version in OLDEST.items()}
    extras = {
        "torch": ["torch"],
        "lightning": ["torch", "lightning"],
        "transformers": ["torch", "transformers", "accelerate"],
    }
    assert metadata.get_all("Provides-Extra") == list(extras)
    assert metadata.get_all("Requires-Dist") == [
        f'{name}>={oldest[name]}; extra == "{extra}"' for extra, names in extras.items() for name in names
    ]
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
