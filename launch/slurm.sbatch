#!/bin/bash
# One ensemble on two nodes: six processes with a GPU each, for the default's six members.
#   sbatch launch/slurm.sbatch --train=train.tsv --model_dir=runs/mine
# A job that is requeued, or submitted again, resumes.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=3
#SBATCH --gres=gpu:3
#SBATCH --cpus-per-task=4
#SBATCH --time=1:00:00
#SBATCH --signal=TERM@60
#SBATCH --requeue
srun med-jax train --distributed "$@"
