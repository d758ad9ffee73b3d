#pragma once

#include <cuda.h>

#include <functional>

#include "bench/cupti/tracer.h"
#include "bench/tap/log_file.h"

namespace graphbench::tap {

/// Puts the program in its profiler state, and logs the proof. What goes wrong is logged too, and
/// never reaches the program.
class Profiler {
 public:
  explicit Profiler(const LogFile& log);

  [[nodiscard]] bool is_none() const { return state_ == kNoProfiler; }

  void before_init();
  /// The first context is new, so it is idle.
  void after_first_context(CUcontext context);
  void before_graph_launch() {
    if (is_late_ && is_late_.exchange(false)) attach_late();
  }
  void at_exit();

 private:
  void attach();
  void attach_late();
  void trace_and_detach();
  void collect_records();
  /// Does nothing once a step has failed.
  void attempt(const std::function<void()>& step);

  const LogFile& log_;
  std::string state_;
  std::atomic<bool> is_late_;
  std::optional<CuptiTracer> tracer_;
  bool is_tracing_ = false;
};

}  // namespace graphbench::tap
