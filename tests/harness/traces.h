#pragma once

#include "analysis/audit/places.h"
#include "analysis/trace/reducer.h"
#include "analysis/trace/rows.h"
#include "model/audit.h"

namespace graphbench::test {

/// Makes up a trace, and reduces it. Each call takes 1 us, and the next begins 1 us later.
class MadeUpTrace {
 public:
  explicit MadeUpTrace(trace::ReducerOptions options = {}) : reducer_(std::move(options)) {}

  void call(std::string_view function, TraceEvent event = {}, Nanoseconds took = kMicrosecond);
  /// Each letter is a call. A small one launches that kernel, a digit launches that executable
  /// graph,
  /// "." waits, and ">" copies to the host.
  void run(std::string_view letters, int times = 1);
  /// Builds executable graph `handle` from so many launches of one kernel.
  void build(std::uint64_t handle, int kernels = 1);
  void pause(Nanoseconds time) { now_ += time; }

  [[nodiscard]] Nanoseconds now() const { return now_; }
  trace::Reducer& reducer() { return reducer_; }
  trace::ProcessSummary finish() { return reducer_.finish({}); }

  /// The thread of the calls that follow.
  int thread = 0;

 private:
  trace::Reducer reducer_;
  Nanoseconds now_ = kSecond;
  std::uint32_t builds_ = 0;
};

/// Of a chain of kernels, each given by a number for its name and one for its grid.
std::string fingerprint_of_chain(const std::vector<std::pair<int, int>>& kernels);

/// What audit::examine() makes of one run, and of another's times for the GPU's work.
Audit audit_of(trace::ProcessSummary run, const trace::ProcessSummary& timed_run = {},
               const audit::FindSourceLines& find_lines = {});

/// The results of a program that has one round for each of these traces, with its audit.
graphbench::Run run_of_traces(std::vector<trace::ProcessSummary> rounds,
                              trace::Ending ending = trace::Ending::by_itself);

/// Reduces the text that --keep-traces wrote.
trace::ProcessSummary reduce_kept_trace(const std::string& text,
                                        trace::ReducerOptions options = {});

}  // namespace graphbench::test
