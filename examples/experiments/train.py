"""A stand-in for a trainer: train.py CONFIG [--trial N].

It fits one weight to noisy data under the config's schedule, which takes a moment and needs no framework.
"""

import argparse
import random
from pathlib import Path

import regimen

TRUE_WEIGHT = 1.0
CURVATURE = 10.0


def train(config: regimen.Config) -> float:
    """Run stochastic gradient descent for the whole run, and return the final loss."""
    values = config.values
    noise = random.Random(values["seed"])
    decay = values["optimizer"]["weight_decay"]
    learn_rate = config.build("optimizer.learn_rate")
    weight = 0.0
    for step in range(config.build("run").steps):
        target = noise.gauss(TRUE_WEIGHT, 1.0)
        gradient = CURVATURE * (weight - target)
        weight -= learn_rate(step) * (gradient + decay * weight)
    return (weight - TRUE_WEIGHT) ** 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config")
    parser.add_argument("--trial", type=int)
    arguments = parser.parse_args()
    with regimen.load(arguments.config, trial=arguments.trial) as config:
        output = Path(config.values["output"])
        output.mkdir(parents=True, exist_ok=True)
        (output / "loss.txt").write_text(f"{train(config)}\n")


if __name__ == "__main__":
    main()
