"""The build backend of the Python package, with the hooks of PEP 517 and PEP 660.

It needs only the standard library and Go, so pip has no build tools to fetch, and a build works with
or without isolation.
"""

from pathlib import Path

from ._sdist import write_sdist
from ._targets import TARGETS, this_machine
from ._wheel import write_editable_wheel, write_wheel

__all__ = ["TARGETS", "build_editable", "build_sdist", "build_wheel", "write_wheel"]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    """Write the wheel for this machine, and return its name."""
    return write_wheel(Path(wheel_directory), this_machine()).name


def build_editable(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    """Write the wheel for `pip install -e`, and return its name."""
    return write_editable_wheel(Path(wheel_directory), this_machine()).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Write the source archive, and return its name."""
    return write_sdist(Path(sdist_directory)).name
