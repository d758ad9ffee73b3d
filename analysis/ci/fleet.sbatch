#!/usr/bin/env bash
#SBATCH --job-name=graphbench
#SBATCH --exclusive
#SBATCH --ntasks-per-node=1
#SBATCH --time=01:00:00
#
# Measures every GPU of every node, and exits with the verdict of `graphbench fleet`.
#
#   sbatch --nodes=16 --gpus-per-node=8 fleet.sbatch NEW_SHARED_FOLDER [FLAGS OF A RUN...]
#
# GRAPHBENCH names the program, if it is not on the PATH.
set -euo pipefail

fail() {
  echo "fleet.sbatch: $1" >&2
  exit 2
}

folder=${1-}
[[ -n $folder ]] || fail "name a folder for the results"
shift
GRAPHBENCH=$(command -v "${GRAPHBENCH:-graphbench}") || fail "set GRAPHBENCH to the program's path"
export GRAPHBENCH
mkdir -p -- "$folder" || fail "cannot create $folder"
[[ -z $(ls -A -- "$folder") ]] || fail "$folder is not empty, and old results would count as nodes"

# A node's GPUs take turns, because starts slow each other down.
# shellcheck disable=SC2016 # for the node's shell to expand
measure_node='
  folder=$1
  shift
  for ((gpu = 0; gpu < ${SLURM_GPUS_ON_NODE:-1}; ++gpu)); do
    name=$folder/$SLURMD_NODENAME.$gpu
    "$GRAPHBENCH" --benchmark_display_aggregates_only "$@" --device="$gpu" \
      --benchmark_out="$name.json" >"$name.log" 2>&1
  done
  touch "$folder/$SLURMD_NODENAME.done"'
# A node that fails shows in the results, and must not end the others.
srun --kill-on-bad-exit=0 --wait=0 --no-kill bash -c "$measure_node" bash "$folder" "$@" || true

verdict=0
"$GRAPHBENCH" fleet -- "$folder" | tee "$folder/fleet.txt" || verdict=$?

# A node or GPU that left no file is one that `fleet` cannot know of.
absent=()
for node in $(scontrol show hostnames "$SLURM_JOB_NODELIST"); do
  [[ -e $folder/$node.done ]] || absent+=("$node")
done
for log in "$folder"/*.log; do
  [[ ! -e $log || -e ${log%.log}.json ]] || absent+=("$log")
done
if ((${#absent[@]})); then
  printf 'FAIL: no complete result from %s\n' "${absent[@]}" | tee -a "$folder/fleet.txt"
  ((verdict == 2)) || verdict=1
fi
exit "$verdict"
