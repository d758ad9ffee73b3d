#pragma once

#include "bench/tap/trace_writer.h"

namespace graphbench::tap {

/// Notes what is known before cuInit: the driver's file, and the variables that affect a start.
void describe_process(TraceWriter& trace);

/// Notes the GPU's facts, and leaves out any that the driver does not give.
void describe_gpu(int device, TraceWriter& trace);

/// Notes the rank that torchrun, MPI or Slurm gave this process, if any.
void describe_launcher(TraceWriter& trace);

}  // namespace graphbench::tap
