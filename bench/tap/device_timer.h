#pragma once

#include <deque>

#include "bench/tap/captures.h"
#include "bench/tap/trace_writer.h"

namespace graphbench::tap {

/// Times launches on the device with a pair of events, and never waits for one. A call that fails
/// only costs a sample. Any thread may call it.
class DeviceTimer {
 public:
  struct DestroyEvent {
    void operator()(CUevent event) const;
  };

  struct Sample {
    std::uint32_t graph = 0;
    /// The id of the events' context. Unlike a handle, it is never given to a later context.
    unsigned long long context_id = 0;
    std::unique_ptr<CUevent_st, DestroyEvent> start;
    std::unique_ptr<CUevent_st, DestroyEvent> end;
  };

  DeviceTimer(TraceWriter& trace, const Captures& captures) : trace_(trace), captures_(captures) {}

  /// Call this before a launch into the stream, and end() after it.
  std::optional<Sample> begin(std::uint32_t graph, CUstream stream);
  void end(Sample sample, CUstream stream);
  /// Traces the samples of the current context that the device has finished.
  void collect();

 private:
  TraceWriter& trace_;
  const Captures& captures_;
  std::mutex mutex_;
  std::deque<Sample> pending_;
  std::atomic<bool> has_pending_ = false;
};

}  // namespace graphbench::tap
