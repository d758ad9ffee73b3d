#pragma once

#include <cuda.h>

#include <functional>

#include "bench/cupti/tracer.h"
#include "bench/tap/trace_writer.h"

namespace graphbench::tap {

/// Puts the program in its profiler state, and notes the proof. What goes wrong is noted too, and
/// never reaches the program.
class Profiler {
 public:
  using Step = std::function<void()>;

  /// `time_step` runs a step of attaching, and times it.
  Profiler(TraceWriter& trace, std::function<void(const Step&)> time_step);

  void before_init(const std::function<void(CuptiTracer&)>& on_attached);
  /// Call this once the first context is made. That context is new, so it is still idle.
  void after_first_context(CUcontext context);
  void before_graph_launch() {
    if (is_late_ && is_late_.exchange(false)) attach_late();
  }
  void at_exit();
  /// Call this when a CUPTI attaches. It returns true the first time that this is the program's
  /// own.
  bool notice_cupti();

 private:
  /// Whether the program runs under a tool that graphbench started, or that graphbench runs under.
  [[nodiscard]] bool is_under_tool() const;
  void attach();
  void attach_late();
  void trace_and_detach();
  void collect_records();
  /// Does nothing once a step has failed.
  void attempt(const Step& step);
  void attempt_timed(const Step& step);

  TraceWriter& trace_;
  std::function<void(const Step&)> time_step_;
  std::string state_;
  std::atomic<bool> is_late_;
  std::optional<CuptiTracer> tracer_;
  RecordCounts records_;
  bool is_tracing_ = false;
  bool has_failed_ = false;
  std::atomic<bool> has_attached_ = false;
  std::atomic<bool> has_other_cupti_ = false;
};

}  // namespace graphbench::tap
