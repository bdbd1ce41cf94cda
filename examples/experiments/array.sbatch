#!/bin/sh
#SBATCH --job-name=sweep
#SBATCH --time=00:10:00
#SBATCH --output=sweep-%A-%a.log

# Each task of the array runs one trial of the sweep that is named on the command line:
#   sbatch --array="0-$(($(regimen sweep rates.toml --count) - 1))" array.sbatch rates.toml
set -eu
exec python train.py "$1" --trial "$SLURM_ARRAY_TASK_ID"
