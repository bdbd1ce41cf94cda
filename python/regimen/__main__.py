"""`python -m regimen`: the command `declare`, and every command of the binary."""

import os
import subprocess
import sys

from ._binary import find_binary
from ._errors import EngineError


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["declare"]:
        from . import _declare

        _declare.main(arguments[1:])
        return
    try:
        command = [find_binary(), *arguments]
    except EngineError as error:
        sys.exit(str(error))
    if sys.platform == "win32":  # There, exec returns to the shell before the program has ended.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
