#pragma once

#include "bench/tap/trace_writer.h"

namespace graphbench::tap {

/// What is known before cuInit: the driver's file, and the variables that bear on a start.
void describe_process(TraceWriter& trace);

/// Leaves out what the driver does not say.
void describe_gpu(int device, TraceWriter& trace);

/// The rank that torchrun, MPI or Slurm gave this process, if any.
void describe_launcher(TraceWriter& trace);

}  // namespace graphbench::tap
