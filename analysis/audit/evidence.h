#pragma once

#include "analysis/trace/start_account.h"

namespace graphbench::audit {

/// What a second start showed, with the caches that a cold one had filled.
struct WarmStart {
  StartAccount account;
  /// The bytes that the cold start left in each cache, by the variable that names its folder.
  std::map<std::string, double> cache_bytes;
};

/// What an audit needs from a program's runs: all of one run with no profiler, and a little of
/// others.
class Evidence {
 public:
  /// Of several runs, it keeps one whose time per step is near the median of them all.
  void add_run(trace::ProgramRun run);
  /// Takes the GPU's times from a run under CUPTI.
  void add_work_times(const std::vector<trace::Rank>& ranks);
  /// Takes each graph's memory from a run in which the tap read the memory in use.
  void add_graph_memory(const std::vector<trace::Rank>& ranks);

  [[nodiscard]] bool has_run() const { return !run_.processes.empty(); }
  [[nodiscard]] bool has_steps() const { return step_ > 0; }
  [[nodiscard]] bool has_work_times() const { return !work_times_.empty(); }

  [[nodiscard]] const trace::ProgramRun& run() const { return run_; }
  [[nodiscard]] std::vector<trace::Rank> ranks() const { return trace::find_ranks(run_.processes); }
  /// The result is empty if no run gave times for this rank.
  [[nodiscard]] const trace::WorkTimes& work_times(const trace::Rank& rank) const;
  /// The graph's memory on the GPU and the host together, or 0 if that is not known.
  [[nodiscard]] double graph_bytes(const trace::Rank& rank, int graph) const;

  /// The start of a second run with the program's own caches. It shows which compiling they spare.
  std::optional<StartAccount> second_start;
  std::optional<WarmStart> warm_start;
  /// What went wrong with --cold.
  std::set<std::string> notes;

 private:
  trace::ProgramRun run_;
  /// The mean step of the run that is kept, or 0, and that of every run that had steps.
  double step_ = 0;
  std::vector<double> steps_;
  std::map<int, trace::WorkTimes> work_times_;
  /// By rank and graph.
  std::map<std::pair<int, int>, double> graph_bytes_;
};

}  // namespace graphbench::audit
