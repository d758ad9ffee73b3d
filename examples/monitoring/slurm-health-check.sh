#!/bin/sh
# Drains a Slurm node on which CUDA hangs or fails. In slurm.conf:
#
#   HealthCheckProgram=/opt/graphbench/share/graphbench/examples/monitoring/slurm-health-check.sh
#   HealthCheckInterval=300
#
# Slurm gives it no PATH.
PATH=$(dirname "$(readlink -f "$0")")/../../../../bin:/usr/local/bin:/usr/bin:/bin
node=${SLURMD_NODENAME:-$(hostname -s)}

reason=$(graphbench doctor --quick --format=npd)
# Only 1 says that the node is sick.
[ $? -eq 1 ] || exit 0
# A node that is drained already keeps its reason.
scontrol show node "$node" | grep -q 'State=[^ ]*DRAIN' ||
  scontrol update NodeName="$node" State=DRAIN Reason="graphbench: $reason"
