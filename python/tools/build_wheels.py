#!/usr/bin/env python3
"""Build the wheels of regimen by cross-compiling. It needs Go and hatchling, on any one machine."""

import argparse
import os
from pathlib import Path

from hatchling.build import build_sdist, build_wheel

from binary_hook import ROOT, TARGETS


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
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    os.chdir(ROOT)  # Hatchling builds the project in the working directory.
    for name in arguments.target or TARGETS:
        os.environ["REGIMEN_WHEEL_TARGET"] = name
        print(out / build_wheel(str(out)), flush=True)
    if not arguments.target:
        print(out / build_sdist(str(out)))


if __name__ == "__main__":
    main()
