#!/usr/bin/env bash
# One ensemble on every host of a Cloud TPU slice. Each host needs med-jax[tpu] and the table.
#   launch/tpu.sh NAME ZONE --train=train.tsv --model_dir=runs/mine
# The model is written on the host of JAX's first process.
set -euo pipefail
name=$1 zone=$2
shift 2
exec gcloud compute tpus tpu-vm ssh "$name" --zone="$zone" --worker=all \
    --command="med-jax train --distributed $(printf '%q ' "$@")"
