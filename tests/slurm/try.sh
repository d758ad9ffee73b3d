#!/usr/bin/env bash
# Runs analysis/ci/fleet.sbatch on a private Slurm of three node daemons, each with two pretend GPUs,
# and the scripted worker. Needs root, Debian's slurmctld, slurmd, slurm-client, munge and psmisc, and a run
# of tools/test. It takes about three minutes.
set -euo pipefail
# shellcheck source=tests/slurm/cluster.sh
source "$(dirname "${BASH_SOURCE[0]}")/cluster.sh"

# An installation, and a worker that follows the script in the file of its node, if there is one.
mkdir -p installed/bin installed/share/graphbench
cp "$build"/bin/graphbench{,-probe} installed/bin
cp "$root/analysis/ci/fleet.sbatch" installed/share/graphbench
cat >worker <<END
#!/bin/sh
[ ! -e "$work/\$SLURMD_NODENAME.script" ] || FAKE_SCRIPT=\$(cat "$work/\$SLURMD_NODENAME.script")
export FAKE_SCRIPT
exec "$build/tests/fakes/scripted_worker" "\$@"
END
chmod +x worker

start_slurm ""

# expect NAME STATUS TEXT SCRIPT_OF_NODE_2 [SBATCH_OPTION...]
expect() {
  local status=0
  echo "$4" >node2.script
  timeout 200 sbatch --wait --output="$1.out" --nodes=3 "${@:5}" \
    "$work/installed/share/graphbench/fleet.sbatch" "$work/$1 results" \
    --worker="$work/worker" --profilers=none --benchmark_repetitions=1 || status=$?
  if ((status != $2)) || ! grep -qF "$3" "$1 results/fleet.txt"; then
    echo "$1: expected status $2 and '$3', and got status $status:"
    tail -n 20 "$1.out" ./*.log
    exit 1
  fi
  cat "$1 results/fleet.txt"
}

# As in a power cut: the daemon goes, and so do the steps that it runs.
kill_node2_once_it_measures() {
  until [[ -e "dead results/node2.0.log" ]]; do sleep 0.2; done
  kill -KILL "$(cat slurmd-node2.pid)"
  fuser --silent --kill spool-node2/node2_*
}

expect healthy 0 '6 healthy' '' --gpus-per-node=2
expect gpus_in_all 0 '6 healthy' '' --gpus=6
expect one_gpu_asked_for 0 '6 healthy' '' --gpus-per-node=1
expect no_export 0 '6 healthy' '' --export=NONE
expect slow 1 'outlier: node2.1.json' 'Graph/B=return:300'
expect crash 1 'failed: node2.0.json' 'Graph/A=segv' --export=NONE
expect no_gpu 1 'failed: node2.0.json' 'start=return:100'
expect stall 1 'failed: node2.1' 'start=hang' --time=1
kill_node2_once_it_measures &
expect dead 1 'failed: node2.1' 'start=hang'
