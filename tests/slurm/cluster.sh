# shellcheck shell=bash
# For the scripts beside it: moves to a temporary folder, and can start a private Slurm there, of three
# node daemons with two pretend GPUs each.
root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck disable=SC2034
build=$root/build/${GRAPHBENCH_PRESET:-release}
work=$(mktemp -d)
chmod 755 "$work"
cd "$work" || exit
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$work"' EXIT

# start_slurm [LINE_OF_ITS_CONFIGURATION...]
start_slurm() {
  cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool-%n
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd-%n.pid
SlurmdTimeout=10
ReturnToService=2
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
GresTypes=gpu
NodeName=node[1-3] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[16821-16823] CPUs=1 Gres=gpu:2
PartitionName=all Nodes=node[1-3] Default=YES State=UP
END
  printf '%s\n' "$@" >>slurm.conf
  for gpu in 0 1; do mknod "gpu$gpu" c 1 3; done
  echo "Name=gpu File=$work/gpu[0-1]" >gres.conf
  export SLURM_CONF=$work/slurm.conf

  mkdir state
  mungekey --create --keyfile="$work/munge.key"
  munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
    --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" 2>munged.log &
  sleep 1
  slurmctld -D 2>slurmctld.log &
  for node in node{1..3}; do
    mkdir "spool-$node"
    slurmd -D -N "$node" 2>"slurmd-$node.log" &
  done
  for _ in {1..30}; do
    [[ $(sinfo --noheader --format=%t 2>/dev/null) != idle ]] || break
    sleep 1
  done
}
