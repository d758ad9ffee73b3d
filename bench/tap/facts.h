#pragma once

#include "bench/tap/log_file.h"

namespace graphbench::tap {

/// What is known before cuInit: the driver's file, and the variables that bear on a start.
void describe_process(const LogFile& log);

/// Leaves out what the driver does not say.
void describe_gpu(int device, const LogFile& log);

/// The rank that torchrun, MPI or Slurm gave this process, or -1.
int launcher_rank();

}  // namespace graphbench::tap
