#pragma once

#include "analysis/trace/start_account.h"

namespace graphbench::audit {

/// What a second start showed, with the caches that a cold one had filled.
struct WarmStart {
  StartAccount account;
  /// What the cold one left in each cache, by the variable that names its folder.
  std::map<std::string, double> cache_bytes;
};

/// What an audit needs from a program's runs: all of one run with no profiler, and a little of
/// others.
class Evidence {
 public:
  /// Of several runs it keeps one whose step is near their median.
  void add_run(trace::ProgramRun run);
  /// From a run under CUPTI.
  void add_work_times(const std::vector<trace::Rank>& ranks);
  /// From a run in which the tap read memory.
  void add_graph_memory(const std::vector<trace::Rank>& ranks);

  [[nodiscard]] bool has_run() const { return !run_.processes.empty(); }
  [[nodiscard]] bool has_steps() const { return step_ > 0; }
  [[nodiscard]] bool has_work_times() const { return !work_times_.empty(); }

  [[nodiscard]] const trace::ProgramRun& run() const { return run_; }
  [[nodiscard]] std::vector<trace::Rank> ranks() const { return trace::find_ranks(run_.processes); }
  /// Empty if there are none.
  [[nodiscard]] const trace::WorkTimes& work_times(const trace::Rank& rank) const;
  /// On the GPU and on the host. 0 if it is not known.
  [[nodiscard]] double graph_bytes(const trace::Rank& rank, int graph) const;

  /// Of another run with the program's own caches. It shows which compiling those keep.
  std::optional<StartAccount> second_start;
  std::optional<WarmStart> warm_start;
  /// What went wrong with --cold.
  std::set<std::string> notes;

 private:
  trace::ProgramRun run_;
  /// Of the run that is kept, or 0, and of all runs that have one.
  double step_ = 0;
  std::vector<double> steps_;
  std::map<int, trace::WorkTimes> work_times_;
  /// By rank and graph.
  std::map<std::pair<int, int>, double> graph_bytes_;
};

}  // namespace graphbench::audit
