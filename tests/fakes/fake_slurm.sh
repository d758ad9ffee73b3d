#!/bin/bash
# Stands in for scontrol, squeue or srun, by the name that it is called with. The job has one GPU on
# n1 and on n2, and three on n3. The controller does not answer squeue, and no step starts on
# FAKE_DEAD_NODE. tests/slurm/try.sh tries the real Slurm.
case "${0##*/} $*" in
  "scontrol show hostnames "*) tr , '\n' <<<"$3" ;;
  "scontrol --details show job "*)
    echo "     Nodes=n1,n2 CPU_IDs=0 Mem=1 GRES=gpu:1(IDX:0)"
    echo "     Nodes=n3 CPU_IDs=0 Mem=1 GRES=gpu:h100:3(IDX:0-2)"
    ;;
  srun*)
    while [[ $1 == --* ]]; do
      if [[ $1 == --nodelist=* ]]; then export SLURMD_NODENAME=${1#*=}; fi
      shift
    done
    # No node has as many GPUs as the whole job.
    [[ $SLURMD_NODENAME != "${FAKE_DEAD_NODE-}" && -z ${SLURM_GPUS-} ]] && exec "$@"
    ;;
  *) echo "Socket timed out on send/recv operation" >&2 && exit 1 ;;
esac
