"""The oldest version of each framework that works. pyproject.toml declares the same, and CI runs them."""

import re

OLDEST = {
    # Earlier loaders have no in_order.
    "torch": (2, 6),
    # Earlier versions can lose an epoch, or run the start of one again, when they resume.
    "lightning": (2, 5),
    # Earlier versions cannot load their own random state under torch 2.6, and so cannot resume.
    "transformers": (4, 47),
    # The Trainer of transformers 5 fails under 1.2, although it accepts that version.
    "accelerate": (1, 5),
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
