#pragma once

#include "bench/worker/cuda/cuda_handles.h"
#include "bench/worker/profiling/profile.h"
#include "bench/worker/timing/phases.h"

namespace graphbench::worker {

/// Opens and closes a Profile at the times that put the process in its state for each case.
class Profiler {
 public:
  Profiler(Profile& profile, Phases& phases) : profile_(profile), phases_(phases) {}

  /// Runs the ProfilerAttach phase, in the states that attach before any case.
  void attach();
  /// In the states `cupti-stopped` and `cupti-finalized`: traces fixed work, and then stops or
  /// finalizes CUPTI.
  void detach(const Stream& stream);
  /// Runs the ProfilerAttach phase, in the states that attach once the graph is ready. Returns
  /// whether it attached.
  bool attach_late();

  /// Flushes, and returns the record counts since the last call. Throws FailureError if they
  /// contradict the state, given the `work` done since. The device must be idle.
  Counters prove(const TracedWork& work);

 private:
  [[nodiscard]] bool has_left() const;

  Profile& profile_;
  Phases& phases_;
  bool has_attached_late_ = false;
  Counters before_detach_;
};

/// Runs a chain and, where CUDA has them, a WHILE loop. What a profiler has seen changes what it
/// leaves behind, so every worker shows it the same work.
TracedWork run_fixed_work(const Stream& stream);

}  // namespace graphbench::worker
