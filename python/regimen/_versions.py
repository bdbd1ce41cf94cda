"""The oldest version of each framework that works. pyproject.toml declares the same, and CI runs them."""

import re

OLDEST = {
    "torch": (2, 6),
    "lightning": (2, 5),
    "transformers": (4, 46),
    # The Trainer's own loop can be given each epoch's length only from this version on.
    "transformers for a sampler": (5, 15),
}


def is_new_enough(use: str, version: str) -> bool:
    return tuple(map(int, re.findall(r"\d+", version)[:2])) >= OLDEST[use]


def require(use: str, version: str, user: str) -> None:
    """Refuse a version that is too old for a use in `OLDEST`. `user` names what needs it."""
    if not is_new_enough(use, version):
        package = use.split()[0]
        oldest = ".".join(map(str, OLDEST[use]))
        raise ImportError(f"{user} needs {package} {oldest} or later, but {version} is installed")
