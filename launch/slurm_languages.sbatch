#!/bin/bash
# A folder of languages as a job array, with one GPU for each share of them.
#   sbatch launch/slurm_languages.sbatch --data_dir=DATA --work_dir=runs/all
# The task that ends last prints the whole table.
#SBATCH --array=0-7
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --time=2:00:00
exec med-jax languages --shard="$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" "$@"
