#!/usr/bin/env python3
"""Build the wheels of regimen by cross-compiling. It needs only Go and Python, on any one machine."""

import argparse
from pathlib import Path

from regimen_build import TARGETS, build_sdist, write_wheel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out", type=Path, default=Path("dist"), help="the folder to write to (default: dist)"
    )
    parser.add_argument(
        "--target",
        action="append",
        choices=TARGETS,
        help="build only this wheel; may be repeated (default: all of them, and the source archive)",
    )
    arguments = parser.parse_args()
    for name in arguments.target or TARGETS:
        print(write_wheel(arguments.out, TARGETS[name]), flush=True)
    if not arguments.target:
        print(arguments.out / build_sdist(str(arguments.out)))


if __name__ == "__main__":
    main()
