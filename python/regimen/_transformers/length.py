"""Counts the steps of a job whose epochs may differ in length."""

import math

from regimen.torch import DataLoader


def steps_left(loader: DataLoader, epochs: float, accumulate: int) -> int:
    """Count the steps from the loader's place until so many epochs are done. A fraction is rounded up to a step."""
    current = loader.epoch
    if epochs <= current:
        return 0
    taken = loader._feed.taken
    behind = math.ceil(taken / accumulate)
    ahead = math.ceil((len(loader) - taken) / accumulate)
    if epochs < current + 1:
        return max(0, math.ceil((epochs - current) * (behind + ahead)) - behind)

    whole_epochs = math.floor(epochs)
    until_last_whole = loader.count_steps(whole_epochs, accumulate)
    steps = ahead + until_last_whole - loader.count_steps(current + 1, accumulate)
    if epochs > whole_epochs:
        in_last = loader.count_steps(whole_epochs + 1, accumulate) - until_last_whole
        steps += math.ceil((epochs - whole_epochs) * in_last)
    return steps
