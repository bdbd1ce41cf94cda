"""The systems that wheels are built for."""

import platform
import re
import sysconfig
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """A system, in the words of Go and of pip. Go takes an empty name to mean its own system."""

    goos: str
    goarch: str
    platform_tags: tuple[str, ...]

    @property
    def binary_name(self) -> str:
        """The file name of the binary on this system."""
        is_windows = self.platform_tags[0].startswith("win")
        return "regimen.exe" if is_windows else "regimen"


def _linux_tags(processor: str) -> tuple[str, ...]:
    # The binary links no C library, so one wheel serves both glibc and musl.
    return (f"manylinux2014_{processor}", f"manylinux_2_17_{processor}", f"musllinux_1_1_{processor}")


# macOS 12 is the oldest that the binaries of Go 1.26 run on.
TARGETS = {
    "linux-amd64": Target("linux", "amd64", _linux_tags("x86_64")),
    "linux-arm64": Target("linux", "arm64", _linux_tags("aarch64")),
    "macos-amd64": Target("darwin", "amd64", ("macosx_12_0_x86_64",)),
    "macos-arm64": Target("darwin", "arm64", ("macosx_12_0_arm64",)),
    "windows-amd64": Target("windows", "amd64", ("win_amd64",)),
    "windows-arm64": Target("windows", "arm64", ("win_arm64",)),
}


def this_machine() -> Target:
    """Return the target whose wheel the running Python installs."""
    tag = re.sub(r"[-.]", "_", sysconfig.get_platform())
    if tag.startswith("macosx"):
        # The platform of a universal Python names no one processor.
        tag = f"macosx_12_0_{platform.machine()}"
    portable_tag = tag.replace("linux_", "manylinux2014_")
    for target in TARGETS.values():
        if portable_tag in target.platform_tags:
            return target
    return Target("", "", (tag,))
