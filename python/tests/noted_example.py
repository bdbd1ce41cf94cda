"""Runs an example as it is, and notes its batches and rates: noted_example.py LOG STEP_TO_DIE_AT SCRIPT [ARGUMENTS]."""

import json
import os
import runpy
import signal
import sys

import regimen.torch

log, step_to_die_at, *sys.argv = sys.argv[1:]
batches = []


class Noting:
    def __init__(self, dataset):
        self.dataset = dataset

    def __len__(self):
        return len(self.dataset)

    def __getitems__(self, indices):
        names = list(getattr(self.dataset, "datasets", ()))  # A blend's keys have the number of their source.
        batches.append([[names[source], index] for source, index in indices] if names else indices)
        return [self.dataset[index] for index in indices]


class DataLoader(regimen.torch.DataLoader):
    def __init__(self, dataset, *args, **options):
        super().__init__(dataset, *args, **options)
        self.__dict__["dataset"] = Noting(self.dataset)


def step(self, **score):
    if self._is_made:
        with open(f"{log}-{os.environ['RANK']}.jsonl", "a") as file:
            rate = self.optimizer.param_groups[0]["lr"]
            print(json.dumps({"step": self.last_epoch, "rate": rate, "batches": batches}), file=file)
        batches.clear()
        if self.last_epoch == int(step_to_die_at):
            os.kill(os.getpid(), signal.SIGKILL)
    real_step(self, **score)


real_step = regimen.torch.LRScheduler.step
regimen.torch.LRScheduler.step = step
regimen.torch.DataLoader = DataLoader
sys.path.insert(0, os.path.dirname(os.path.abspath(sys.argv[0])))  # Python does this for a script.
runpy.run_path(sys.argv[0], run_name="__main__")
