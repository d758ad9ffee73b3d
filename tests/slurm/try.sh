#!/usr/bin/env bash
# Runs analysis/ci/fleet.sbatch on a private one-node Slurm with four pretend GPUs and the scripted
# worker. Needs root, Debian's slurmctld, slurmd, slurm-client and munge, and a run of tools/test.
set -euo pipefail
root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$root/build/${GRAPHBENCH_PRESET:-release}
work=$(mktemp -d)
chmod 755 "$work"
cd "$work"
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT

cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
GresTypes=gpu
NodeName=node1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=1 Gres=gpu:4
PartitionName=all Nodes=node1 Default=YES State=UP
END
for gpu in 0 1 2 3; do mknod "gpu$gpu" c 1 3; done
echo "Name=gpu File=$work/gpu[0-3]" >gres.conf
export SLURM_CONF=$work/slurm.conf GRAPHBENCH=$build/bin/graphbench

mkdir state spool
mungekey --create --keyfile="$work/munge.key"
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
  --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" 2>munged.log &
sleep 1
slurmctld -D 2>slurmctld.log &
slurmd -D -N node1 2>slurmd.log &
for _ in {1..30}; do
  [[ $(sinfo --noheader --format=%t 2>/dev/null) != idle ]] || break
  sleep 1
done

# expect NAME STATUS TEXT FAKE_SCRIPT
expect() {
  local status=0
  FAKE_LOG=$work/$1.arrivals FAKE_SCRIPT=$4 timeout 120 sbatch --wait --output="$1.out" --nodes=1 \
    --gpus-per-node=4 "$root/analysis/ci/fleet.sbatch" "$work/$1 results" \
    --worker="$build/tests/fakes/scripted_worker" --profilers=none --benchmark_repetitions=1 || status=$?
  if ((status != $2)) || ! grep -qF "$3" "$1.out"; then
    echo "$1: expected status $2 and '$3', and got status $status:"
    tail -n 20 "$1.out" ./*.log
    exit 1
  fi
  cat "$1.out"
}

expect healthy 0 '4 healthy' ''
expect slow 1 'outlier: node1.2.json' 'Graph/B=return:300@3'
expect crash 1 'failed: node1.1.json' 'Graph/A=segv@2'
expect no_gpu 1 'node1.0.' 'start=return:100@1'
