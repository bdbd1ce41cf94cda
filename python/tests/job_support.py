"""Plain loops for the tests of jobs."""

import itertools

import torch

from regimen.torch import DataLoader, LRScheduler

LR = 'lr = { "@schedules" = "warmup_cosine.v1", max_rate = 1e-3, warmup_steps = 2, total_steps = "${calc: steps(run)}" }\n'
BY_EIGHT = 'sampler = { "@samplers" = "random.v1", batch_size = 8 }\n'
SIZES = [1 + index * index % 23 for index in range(256)]

# On one rank, a step of each of these takes four batches of 256 samples.
RUNS = {
    "sampler": LR
    + BY_EIGHT
    + 'run = { "@runs" = "run.v1", epochs = 4, epoch_samples = 256, batch_size = 32 }\n',
    "run": LR
    + """
    data = { "@datasets" = "given.v1" }
    sampler = { "@samplers" = "token_budget.v1", max_tokens = 90 }
    run = { "@runs" = "sampled.v1", data = "${data}", sampler = "${sampler}", batches_per_step = 4, epochs = 4 }
    """,
    "mixture": LR
    + """
    run = { "@runs" = "run.v1", steps = 32, batch_size = 32, micro_batch_size = 8 }
    mixture = { "@mixtures" = "mixture.v1", run = "${run}", sources.a.samples = 256 }
    """,
}


def sgd(*rates, lr=0.1):
    groups = [{"params": [torch.zeros(1, requires_grad=True)]} for _ in rates or [None]]
    for group, rate in zip(groups, rates):
        group["lr"] = rate
    return torch.optim.SGD(groups, lr=lr)


def advance(scheduler, steps=1):
    for _ in range(steps):
        scheduler.optimizer.step()
        scheduler.step()


class Loop:
    """A scheduler and a loader of one config."""

    def __init__(self, config, data, samples=256, *, check=True, **options):
        self.config = config
        self.scheduler = LRScheduler(sgd(), config.build("lr"), check=check)
        self.loader = DataLoader(range(samples), config.build(data), **{"collate_fn": list} | options)

    def step(self):
        advance(self.scheduler)

    def train(self, count=None):
        """Takes so many steps, or all that are left. Returns each one's number, rate and batches."""
        steps = []
        for batches in itertools.islice(
            (each for _ in self.loader.epochs() for each in self.loader.steps()), count
        ):
            steps.append((self.scheduler.last_epoch, self.scheduler.get_last_lr()[0], batches))
            self.step()
        return steps
