"""Lets Optuna search for the peak rate and the weight decay: search.py CONFIG [--trials N]."""

import argparse

import optuna
from train import train  # type: ignore[import-not-found]

import regimen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config")
    parser.add_argument("--trials", type=int, default=20)
    arguments = parser.parse_args()
    base = regimen.load(arguments.config)

    def objective(trial: optuna.Trial) -> float:
        # Optuna's parameters are named by key paths, so they serve as overrides.
        trial.suggest_float("optimizer.peak_rate", 1e-5, 1e-2, log=True)
        trial.suggest_float("optimizer.weight_decay", 0.0, 0.2)
        with base.replace(trial.params) as config:
            trial.set_user_attr("fingerprint", config.fingerprint())
            return float(train(config))

    study = optuna.create_study(direction="minimize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, n_trials=arguments.trials)
    for path, value in study.best_params.items():
        print(f"{path}={value}")
    print(f"loss {study.best_value}")
    print(f"fingerprint {study.best_trial.user_attrs['fingerprint']}")


if __name__ == "__main__":
    main()
