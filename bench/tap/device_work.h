#pragma once

#include <mutex>
#include <unordered_map>

#include "bench/cupti/tracer.h"
#include "bench/tap/trace_writer.h"

namespace graphbench::tap {

/// Sums CUPTI's times for each kind of work that the GPU does. See work_key().
class DeviceWork : public WorkObserver {
 public:
  /// The tracer has started, and must outlive this.
  DeviceWork(TraceWriter& trace, CuptiTracer& tracer) : trace_(trace), tracer_(tracer) {
    tracer.observe_work(*this);
  }

  void note_instantiation(CUgraphExec executable, std::uint64_t content);
  /// Flushes CUPTI's records into the trace now and then, because the program may be killed.
  void collect();
  /// Traces the records that CUPTI has delivered. on_work() cannot do that itself, because CUPTI
  /// may call it in the middle of a driver call, when the thread can add no event.
  void add_events();

  void on_work(const WorkRecord& record) override;

 private:
  struct Times {
    std::uint64_t count = 0;
    std::uint64_t total = 0;
    /// This stays 0 for a graph whose time is summed from the records of its kernels.
    std::uint64_t longest = 0;
  };

  struct Graph {
    std::uint64_t content = 0;
    /// The highest WorkRecord::part_of so far, so that the kernels of one launch count as one
    /// launch.
    std::uint32_t last_launch = 0;
  };

  TraceWriter& trace_;
  CuptiTracer& tracer_;
  /// Never held during a call to the driver or CUPTI, because such a call may wait for a callback.
  std::mutex mutex_;
  std::unordered_map<std::uint32_t, Graph> graphs_;
  std::unordered_map<std::uint64_t, Times> by_key_;
};

}  // namespace graphbench::tap
