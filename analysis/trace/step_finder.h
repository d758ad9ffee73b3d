#pragma once

#include "analysis/trace/step_loop.h"

namespace graphbench::trace {

/// Finds the steps of one process as its events come, in bounded memory.
class StepFinder {
 public:
  /// With `is_marked`, the steps are the ranges that add_marked_step() is given.
  explicit StepFinder(bool is_marked) : is_marked_(is_marked) {}

  /// Takes an event of any kind. `launched` tells what a launch runs: it is the structure of a
  /// graph, or the hash of a kernel's name.
  void add(const ThreadEvent& event, std::uint64_t launched);
  void add_marked_step(const TraceEvent& range);

  std::optional<Steps> finish();

 private:
  void add_work(Work work);
  void drop_preparation_of_capture();
  void drop_trials();
  void add_start(Nanoseconds began);
  /// Looks for a loop in the calls that are held, and then drops all but the last `kept`.
  void search(std::size_t kept);

  bool is_marked_;
  std::vector<Work> calls_;
  std::vector<StepLoop> loops_;
  std::optional<Steps> marked_;
  /// When each step began, over all the loops found.
  std::vector<Nanoseconds> starts_;
  Nanoseconds starts_whole_from_ = 0;
  /// How many of the calls precede the last unloading, and how many are known to be no trial.
  std::size_t unloaded_after_ = 0;
  std::size_t trials_sought_to_ = 0;
  bool has_loaded_ = false;
  bool has_built_ = false;
  bool has_graphs_ = false;
  bool is_idle_ = false;
  int last_waiting_thread_ = 0;
  /// The last marked step has left work that no call has waited for.
  bool is_marked_work_open_ = false;
};

}  // namespace graphbench::trace
