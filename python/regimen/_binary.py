"""Finding the binary, without `PATH`."""

import os
import sys
from collections.abc import Iterator

from ._errors import EngineError

_NAME = "regimen.exe" if sys.platform == "win32" else "regimen"


def find_binary() -> str:
    """Return the binary that `REGIMEN` names, or else the one that was installed with this package."""
    if named := os.environ.get("REGIMEN"):
        # A bare name is left for PATH. A path must survive a change of the working directory.
        return os.path.abspath(named) if os.path.dirname(named) else named
    searched = []
    for folder in _script_folders():
        binary = os.path.join(folder, _NAME)
        if os.path.isfile(binary):
            return binary
        searched.append(folder)
    raise EngineError(
        f"cannot find the binary {_NAME} in {', '.join(searched)}; "
        "install the package again, or name a binary in the variable REGIMEN"
    )


def _script_folders() -> Iterator[str]:
    """Yield where an installer may have put the binary. Folders by the package come first, to match it."""
    site = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    yield os.path.join(site, "bin")  # pip install --target
    if os.path.basename(site) in ("site-packages", "dist-packages"):
        if sys.platform == "win32":
            layouts = ["../../Scripts", "../Scripts"]  # An environment, and a user's own packages.
        else:
            layouts = ["../../../bin"]  # PREFIX/lib/python3.X/site-packages
        for layout in layouts:
            yield os.path.normpath(os.path.join(site, layout))

    import sysconfig

    yield sysconfig.get_path("scripts")
    yield sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))
