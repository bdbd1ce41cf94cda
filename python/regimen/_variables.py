"""The environment of a config, and the seals that stand for its variables in a pickle."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import TypeAlias

# The seal of each variable that a config reads, or None for one that was not set.
Seals: TypeAlias = dict[str, str | None]

# Each guess at a sealed value costs so many hashes. Stored pickles rely on the number.
_ROUNDS = 100_000
# A shorter value, such as 1 or cuda, is in many a message by chance.
_SHORTEST_SECRET = 6


class Environment(dict[str, str]):
    """Variables whose values stay out of a traceback that shows the locals of its frames."""

    def __repr__(self) -> str:
        return f"<{len(self)} variables>"


def seals_of(env: Environment, names: frozenset[str], context: str) -> Seals:
    """Return what tells whether each variable still has its value, without telling that value.

    The salt comes from `context`. A random one would defeat the caches that know a function by its pickle.
    """
    import hashlib

    return {
        name: _seal(env, name, hashlib.sha256(f"{name} {context}".encode()).hexdigest()[:32])
        for name in sorted(names)
    }


def _seal(env: Environment, name: str, salt: str) -> str | None:
    import hashlib

    if name not in env:
        return None
    digest = hashlib.pbkdf2_hmac("sha256", env[name].encode(errors="surrogatepass"), salt.encode(), _ROUNDS)
    return f"{salt}:{digest.hex()}"


def read_again(seals: Seals, carried: Mapping[str, str | None]) -> tuple[Environment, list[str]]:
    """Return this process's environment with the variables that a copy has carried, and those that have changed."""
    env = Environment(os.environ)
    for name in carried:
        env.pop(name, None)
    env.update({name: value for name, value in carried.items() if value is not None})
    changed = [
        name for name, seal in seals.items() if _seal(env, name, (seal or "").partition(":")[0]) != seal
    ]
    return env, changed


def masked_error(error: Exception, variables: Environment) -> ValueError | None:
    """Return an error to raise in place of one that spells the value of a variable, or None if it spells none."""
    shown = "\n".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", [])])
    masked = shown
    for name, value in sorted(variables.items(), key=lambda item: -len(item[1])):
        if len(value) >= _SHORTEST_SECRET:
            # pydantic shows only the two ends of a long value.
            ends = rf"{re.escape(value[:_SHORTEST_SECRET])}\S*\.\.\.\S*{re.escape(value[-_SHORTEST_SECRET:])}"
            masked = re.sub(f"{re.escape(value)}|{ends}", f"${{env:{name}}}", masked)
    return ValueError(masked) if masked != shown else None
