"""The envelope of saved state."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ._errors import StateError

FORMAT = 1


def pack(saved: Any) -> dict[str, Any]:
    """Return a state dict. Its keys never vary, since torch.distributed.checkpoint loads only known ones."""
    return {"format": FORMAT, "state": json.dumps(saved, sort_keys=True, separators=(",", ":"))}


def unpack(state: object) -> Any:
    """Return what `pack` was given."""
    if not isinstance(state, Mapping):
        raise StateError(f"this is no state of regimen: it is a {type(state).__name__}, and not a dict")
    version = state.get("format")
    # A newer format may have any shape, so its number is judged first.
    if type(version) is int and version > FORMAT:
        raise StateError(f"the state has format {version}, which is newer than this release's {FORMAT}")
    if "format" not in state or "state" not in state:
        keys = sorted(map(str, state))[:8]
        raise StateError(f"this is no state of regimen: it has the keys {keys}, not ['format', 'state']")
    if type(version) is not int or version != FORMAT:
        raise StateError(f"the state has format {version!r}, which never existed")
    try:
        return json.loads(state["state"])
    except (TypeError, ValueError, RecursionError) as error:
        raise StateError(f"the state is damaged: {error}") from None


def pack_kind(kind: str, members: Mapping[str, Any]) -> dict[str, Any]:
    """Return a state dict that tells what kind of object it is of."""
    return pack({**members, "kind": kind})


def unpack_kind(kind: str, state: object, *required: str) -> dict[str, Any]:
    """Return the members of a state of this kind. A later release may add members, so others are let through."""
    saved = unpack(state)
    found = saved.get("kind") if isinstance(saved, dict) else None
    if found != kind:
        actual = f"it is that of a {found:.40}" if isinstance(found, str) else "it names no kind"
        raise StateError(f"this is not the state of a {kind}: {actual}")
    for member in required:
        if member not in saved:
            raise StateError(f"the state is damaged: it has no {member!r}")
    return dict(saved)


def pack_config(blocks: str, parts: Mapping[str, Any]) -> dict[str, Any]:
    """Return a config's state, from what the engine's "save" and `Parts.save` gave."""
    return pack_kind("config", {"blocks": json.loads(blocks), "parts": parts})
