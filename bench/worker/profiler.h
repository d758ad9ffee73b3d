#pragma once

#include <optional>

#include "bench/worker/cuda_handles.h"
#include "bench/worker/cupti_tracer.h"
#include "bench/worker/phases.h"
#include "bench/worker/states.h"

namespace graphbench::worker {

/// Puts the process into a profiler state, and proves that it is in it.
class Profiler {
 public:
  Profiler(State state, std::string cupti_file, Phases& phases)
      : state_(state), cupti_file_(std::move(cupti_file)), phases_(phases) {}

  /// The ProfilerAttach phase, in the states that have one.
  void attach();
  /// In the states that the profiler has left: traces fixed work, then stops or finalizes.
  void detach(const Stream& stream);

  /// Flushes, and returns the record counts since the last call. Throws a Failure if they belie
  /// the state. The device must be idle, and must have run a kernel since the last call.
  protocol::Counters prove();

  /// Throws a Failure if a CUPTI other than ours is in the process.
  void check_no_other_cupti() const;

  [[nodiscard]] protocol::Facts facts() const;

 private:
  State state_;
  std::string cupti_file_;
  Phases& phases_;
  std::optional<CuptiTracer> tracer_;
  RecordCounts before_detach_;
};

}  // namespace graphbench::worker
