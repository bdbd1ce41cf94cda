"""The state of the Trainer's configs, apart from the loaders and schedulers that a Trainer saves itself."""

import weakref
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from regimen._attributes import temporarily
from regimen._errors import StateError
from regimen._parts import Leeway, Part

# Those of every Trainer count, since an earlier Trainer of the same config may still be alive.
_trainers_parts: weakref.WeakSet[Part] = weakref.WeakSet()


def leave_out(part: Part) -> None:
    """Note that a Trainer saves and restores this loader's feed, or this scheduler, by itself."""
    _trainers_parts.add(part)


def save(configs: Sequence[Any]) -> list[dict[str, Any]]:
    """Return the state of each config."""
    states = []
    for config in configs:
        with _without_trainers_parts(config):
            states.append(config.state_dict())
    return states


def restore(configs: Sequence[Any], states: Sequence[dict[str, Any]], leeway: Leeway) -> None:
    """Take on what `save` returned."""
    if len(states) != len(configs):
        raise StateError(
            f"the checkpoint has the state of {len(states)} configs, but the sampler and the schedule come "
            f"from {len(configs)}; build them as the job that saved the checkpoint did"
        )
    for config, state in zip(configs, states):
        with _without_trainers_parts(config):
            config._restore(state, leeway)


def _without_trainers_parts(config: Any) -> AbstractContextManager[None]:
    others = {key: part for key, part in config._parts._newest.items() if part not in _trainers_parts}
    return temporarily(config._parts, _newest=others)
