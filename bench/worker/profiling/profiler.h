#pragma once

#include "bench/worker/cuda_handles.h"
#include "bench/worker/phases.h"
#include "bench/worker/profiling/profile.h"

namespace graphbench::worker {

/// Works the controls of a Profile so that the process is in its state whenever a case measures.
class Profiler {
 public:
  Profiler(Profile& profile, Phases& phases) : profile_(profile), phases_(phases) {}

  /// The ProfilerAttach phase, in the states that attach before any case.
  void attach();
  /// In the states that the profiler has left: traces fixed work, then stops or finalizes.
  void detach(const Stream& stream);
  /// The same phase in the states that attach to a graph which is ready. Returns whether it did.
  bool attach_late();

  /// Flushes, and returns the record counts since the last call. Throws a Failure if they belie
  /// the state, given the `work` done since. The device must be idle.
  protocol::Counters prove(const TracedWork& work);

 private:
  [[nodiscard]] bool has_left() const;

  Profile& profile_;
  Phases& phases_;
  bool has_attached_late_ = false;
  protocol::Counters before_detach_;
};

/// A chain and, where CUDA has them, a WHILE loop. What a profiler has seen changes what it leaves
/// behind, so every worker shows it the same work.
TracedWork run_fixed_work(const Stream& stream);

}  // namespace graphbench::worker
