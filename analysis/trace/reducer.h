#pragma once

#include "analysis/trace/covered_time.h"
#include "analysis/trace/graph_builds.h"
#include "analysis/trace/late_loads.h"
#include "analysis/trace/step_finder.h"

namespace graphbench::trace {

struct ReducerOptions {
  /// The NVTX range that marks a step. Empty if steps are to be found from the calls.
  std::string step_range;
  /// For a recording: see GraphBuilds.
  bool keeps_builds_apart = false;
  /// For an audit, and for the counts of the steps: see CallLog.
  bool keeps_calls = false;
};

/// Reduces the trace of one process. Its memory is bounded, however long the trace is.
class Reducer {
 public:
  explicit Reducer(ReducerOptions options = {});

  /// "KEY=VALUE".
  void add_note(std::string_view note);
  /// Events come in the order of TraceEvent::moment(), except that a long call may come late.
  void add(const ThreadEvent& event);
  /// See StepFinder::begin_at().
  void begin_steps_at(Nanoseconds ready, Nanoseconds lag) { steps_.begin_at(ready, lag); }

  [[nodiscard]] const Progress& progress() const { return summary_; }
  /// Call this only once, because it moves the summary out.
  ProcessSummary finish(ProcessState state);

 private:
  void add_to_phase(Call phase, Nanoseconds began, Nanoseconds ended);
  void add_startup_call(const TraceEvent& event);
  void count(const TraceEvent& event);
  void add_range(const TraceEvent& event);

  ReducerOptions options_;
  ProcessSummary summary_;
  /// For each phase of the start, the time covered by its calls and those of all earlier phases.
  std::map<Call, CoveredTime> covered_;
  /// For each phase of the start, the sums over its calls, which may overlap.
  std::map<Call, Clocks> sums_;
  LateLoads late_loads_;
  GraphBuilds graphs_;
  StepFinder steps_;
  double live_graphs_ = 0;
};

/// Whether the tap could have written it. The program may have overwritten the trace.
bool is_plausible(const TraceEvent& event);

}  // namespace graphbench::trace
