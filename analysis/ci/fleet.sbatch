#!/usr/bin/env bash
#SBATCH --job-name=graphbench
#SBATCH --exclusive
#SBATCH --ntasks-per-node=1
#SBATCH --time=01:00:00
#SBATCH --no-kill
#SBATCH --no-requeue
#
# Measures every GPU of every node, and exits with the verdict of `graphbench fleet`.
#
#   sbatch --nodes=16 --gpus-per-node=8 fleet.sbatch NEW_SHARED_FOLDER [FLAGS OF A RUN...]
#
# GRAPHBENCH names the program, if it is neither on the PATH nor installed with this script.
set -euo pipefail

fail() {
  echo "fleet.sbatch: $1" >&2
  exit 2
}

job_field() {
  squeue --noheader --jobs="$SLURM_JOB_ID" --format="$1"
}

# Slurm runs a copy of this script, and under --export=NONE the PATH is not the user's.
find_graphbench() {
  local given
  command -v "${GRAPHBENCH:-graphbench}" && return
  [[ -z ${GRAPHBENCH-} ]] || return 1
  given=$(job_field %o)
  command -v "${given%/share/graphbench/fleet.sbatch*}/bin/graphbench"
}

# Until the nodes are stopped, so that the verdict is written before the job's own time ends.
seconds_to_measure() {
  local end left
  end=$(date --date="$(SLURM_TIME_FORMAT=standard job_field %e)" +%s 2>/dev/null) || end=$(($(date +%s) + 365 * 86400))
  left=$((end - $(date +%s)))
  echo $((left > 240 ? left - 120 : left / 2 + 1))
}

folder=${1-}
[[ -n $folder ]] || fail "name a folder for the results"
shift
program=$(find_graphbench) || fail "set GRAPHBENCH to the program's path, as with --export=GRAPHBENCH=PATH"
mkdir -p -- "$folder" || fail "cannot create $folder"
[[ -z $(ls -A -- "$folder") ]] || fail "$folder is not empty, and old results would count as nodes"
# Slurm takes a node that dies off the job's list.
mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
echo "FAIL: the job ended before its verdict. Its script ran on $SLURMD_NODENAME, which may have died." \
  >"$folder/fleet.txt"

# A node's GPUs take turns, because starts slow each other down.
# shellcheck disable=SC2016 # for the node's shell to expand
measure_node='
  program=$1 folder=$2
  shift 2
  trap "exit 1" TERM
  for ((gpu = 0; gpu < ${SLURM_GPUS_ON_NODE:-1}; ++gpu)); do
    name=$folder/$SLURMD_NODENAME.$gpu
    "$program" --benchmark_display_aggregates_only "$@" --device="$gpu" \
      --benchmark_out="$name.json" >"$name.log" 2>&1
  done
  touch "$folder/$SLURMD_NODENAME.done"'
# Each node has a step of its own, since one that is dead would keep a common step from starting.
seconds=$(seconds_to_measure)
for node in "${nodes[@]}"; do
  timeout --kill-after=10 "$seconds" srun --nodelist="$node" --nodes=1 --ntasks=1 --export=ALL \
    "$BASH" -c "$measure_node" bash "$program" "$folder" "$@" </dev/null &
done
wait

verdict=0
report=$("$program" fleet -- "$folder" 2>&1) || verdict=$?

# A node or GPU that left no file is one that `fleet` cannot know of.
absent=()
for node in "${nodes[@]}"; do
  [[ -e $folder/$node.done ]] || absent+=("$node, which died or was still running after $seconds s")
done
for log in "$folder"/*.log; do
  [[ ! -e $log || -e ${log%.log}.json ]] || absent+=("$log")
done
if ((${#absent[@]})); then
  report+=$(printf '\nFAIL: no complete result from %s' "${absent[@]}")
  # With no file at all, `fleet` has only its usage to complain of.
  if ((verdict != 2)) || ! compgen -G "$folder/*.json" >/dev/null; then verdict=1; fi
fi
echo "$report" | tee "$folder/fleet.txt"
exit "$verdict"
