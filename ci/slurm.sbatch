#!/usr/bin/env bash
# Fills the multi-GPU columns on a cluster. From the checkout, after `make`:
#
#   sbatch ci/slurm.sbatch [EXPERIMENT.yaml...]
#   build/sombench report results/local/shard-*      # when the array has finished
#
# Each task of the array takes its share of the points, on four hosts with two GPUs each, as in the
# HPSOM paper. The checkout must be on a file system that all of them see. Add your partition and
# account, and `--mpi=pmix` to the launcher if it is not your cluster's default.
#SBATCH --job-name=sombench
#SBATCH --array=1-4
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=2
#SBATCH --exclusive
#SBATCH --time=02:00:00
set -euo pipefail

[ $# -gt 0 ] || set -- experiments/hpsom.yaml
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))

# A rank to a host. --overlap lets the columns' ranks wait side by side, asleep, for their turns.
build/sombench run "$@" \
  --shard "$shard/$SLURM_ARRAY_TASK_COUNT" \
  --out "results/local/shard-$shard" \
  --cell-budget 120 \
  --require mpi \
  --launcher 'srun --overlap --kill-on-bad-exit --cpu-bind=none --nodes={ranks} --ntasks={ranks}'
