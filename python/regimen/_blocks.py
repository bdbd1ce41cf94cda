"""Edits the saved state of a config's blocks, for the schedules that start anew."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import Any

from ._session import Session


def fitted(session: Session, saved: Any, fresh: Collection[str], *, drops_any: bool) -> str:
    """Return a state in which the blocks at or under the key paths `fresh` are unscored, unless their own state fits.

    The state of a block that the config lacks is dropped if the block was under such a path, or with `drops_any`.
    """

    def is_fresh(path: str) -> bool:
        return any(f"{path}.".startswith(f"{name}.") for name in fresh)

    try:
        own = json.loads(session.call("unscored"))["blocks"]
        blocks = {
            path: each
            for path, each in saved["blocks"].items()
            if path in own or not (drops_any or is_fresh(path))
        }
        for path in filter(is_fresh, own):
            if blocks.get(path, {}).get("component") != own[path]["component"]:
                blocks[path] = own[path]
        changed = [
            path for path in {*blocks, *saved["blocks"]} if blocks.get(path) is not saved["blocks"].get(path)
        ]
        scores = {
            path: score
            for path, score in saved["attached"]["scores"].items()
            if not any(f"{block}.".startswith(f"{path}.") for block in changed)
        }
    except (AttributeError, KeyError, TypeError):
        return json.dumps(saved)  # The engine explains what is wrong with a damaged state.
    return json.dumps({**saved, "blocks": blocks, "attached": {"scores": scores}})


def forget_scores(session: Session, paths: list[str]) -> None:
    """Put the plateaus in the schedules at some key paths back to where they were before any score."""
    state = json.loads(session.call("save", paths=paths))
    unscored = json.loads(session.call("unscored"))["blocks"]
    state["blocks"] = {path: unscored.get(path, each) for path, each in state["blocks"].items()}
    state["attached"] = {"scores": {}}
    with session.blocks_restored(json.dumps(state), paths):
        pass
