#pragma once

#include <map>
#include <mutex>

#include "bench/tap/trace_writer.h"

namespace graphbench::tap {

/// Notes what is known before cuInit: the driver's file, and the variables that affect a start.
void describe_process(TraceWriter& trace);

/// The variables that name compilers' caches. A program may set one at any time before it compiles.
class CacheFolders {
 public:
  /// Notes each that is new or has changed. Any thread may call it.
  void note_changes(TraceWriter& trace);

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> noted_;
};

/// Notes the GPU's facts, and leaves out any that the driver does not give.
void describe_gpu(int device, TraceWriter& trace);

/// Notes the rank that torchrun, MPI or Slurm gave this process, if any.
void describe_launcher(TraceWriter& trace);

}  // namespace graphbench::tap
