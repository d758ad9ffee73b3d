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

# Until the nodes are stopped, so that the verdict is written before the job's own time ends. It is
# 0, which is no limit, if Slurm does not say when that is.
seconds_to_measure() {
  local end=${SLURM_JOB_END_TIME-} left
  if [[ ! $end =~ ^[1-9][0-9]*$ ]]; then
    end=$(SLURM_TIME_FORMAT=standard job_field %e) || end=
    # date would take an empty text for last midnight.
    [[ $end == [0-9]* ]] && end=$(date --date="$end" +%s) || end=0
  fi
  left=$((end - $(date +%s)))
  echo $((left > 240 ? left - 120 : left > 0 ? left / 2 + 1 : 0))
}

# Fills gpus_of. A step gets only as many GPUs as it asks for, and sbatch's --gpus=N does not say
# how many each node has.
read_allocation() {
  local list gpus count node
  while read -r list gpus; do
    count=$(grep -oE 'gpu(:[^:(,]+)?:[0-9]+\(' <<<"$gpus" | awk -F: '{sum += $NF} END {print sum}') || continue
    for node in $(scontrol show hostnames "$list"); do gpus_of[$node]=$count; done
  done < <(scontrol --details show job "$SLURM_JOB_ID" | sed -n 's/^ *Nodes=\([^ ]*\) .* GRES=/\1 /p')
}

# measure_node PROGRAM FOLDER GPUS [FLAG...], on a node. Its GPUs take turns, because starts slow
# each other down.
measure_node() {
  local program=$1 name=$2/$SLURMD_NODENAME counted=$2/.$SLURMD_NODENAME.gpus gpus=$3 gpu seen
  shift 3
  trap "exit 1" TERM
  # CUDA does not count a GPU that has failed, and Slurm may not manage GPUs at all.
  seen=$(tr , '\n' <<<"${CUDA_VISIBLE_DEVICES-}" | grep -c .)
  if ((seen == 0)); then seen=$(timeout 60 nvidia-smi -L 2>/dev/null | grep -c ^GPU); fi
  for seen in "$seen" "${SLURM_GPUS_ON_NODE:-1}"; do gpus=$((seen > gpus ? seen : gpus)); done
  for ((gpu = 0; gpu < gpus; ++gpu)); do
    echo "$gpus" >"$counted"
    "$program" --benchmark_display_aggregates_only --device="$gpu" \
      --benchmark_out="$name.$gpu.json" "$@" >"$name.$gpu.log" 2>&1
    seen=$(sed -n 's/^ *"gpu_visible_count": "\([0-9]*\)".*/\1/p' "$name.$gpu.json" 2>/dev/null)
    gpus=$((${seen:-0} > gpus ? seen : gpus))
  done
}

folder=${1-}
[[ -n $folder ]] || fail "name a folder for the results"
shift
program=$(find_graphbench) || fail "set GRAPHBENCH to the program's path, as with --export=GRAPHBENCH=PATH"
mkdir -p -- "$folder" || fail "cannot create $folder"
[[ -z $(ls -A -- "$folder") ]] || fail "$folder is not empty, and old results would count as nodes"
# Slurm takes a node that dies off the job's list.
mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
((${#nodes[@]})) || fail "scontrol cannot list the job's nodes"
echo "FAIL: the job ended before its verdict. Its script ran on $SLURMD_NODENAME, which may have died." \
  >"$folder/fleet.txt"

declare -A gpus_of
read_allocation
# srun would take these for what each step needs.
unset SLURM_GPUS SLURM_GPUS_PER_NODE SLURM_GPUS_PER_TASK SLURM_GPUS_PER_SOCKET SLURM_TRES_PER_TASK
seconds=$(seconds_to_measure)
# Each node has a step of its own, since one that is dead would keep a common step from starting.
for node in "${nodes[@]}"; do
  timeout --kill-after=10 "$seconds" srun --nodelist="$node" --nodes=1 --ntasks=1 --export=ALL \
    ${gpus_of[$node]:+"--gres=gpu:${gpus_of[$node]}"} \
    "$BASH" -c "$(declare -f measure_node)"'; measure_node "$@"' bash \
    "$program" "$folder" "${gpus_of[$node]:-1}" "$@" </dev/null &
done
wait

# Even a node with no GPU writes a file, so the job itself is at fault if there is none.
if ! compgen -G "$folder/*.json" >/dev/null; then
  why=$(cat -- "$folder"/*.log 2>/dev/null | tail -n 1) || true
  echo "ERROR: no node began to measure: ${why:-see the output of srun}" | tee "$folder/fleet.txt" >&2
  exit 2
fi

expected=()
for node in "${nodes[@]}"; do
  gpus=$(cat "$folder/.$node.gpus" 2>/dev/null) || gpus=
  for ((gpu = 0; gpu < ${gpus:-${gpus_of[$node]:-1}}; ++gpu)); do expected+=("--expect=$node.$gpu"); done
done
rm -f -- "$folder"/.*.gpus
"$program" fleet "${expected[@]}" -- "$folder" 2>&1 | tee "$folder/fleet.txt"
