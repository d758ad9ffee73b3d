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
  /// The program was seen to be ready, at most `lag` after it had said so. What came before is its
  /// warm-up, which may look just like its steps. Only a loop that begins within the lag, and goes
  /// on with no pause, is kept whole.
  void begin_at(Nanoseconds ready, Nanoseconds lag);

  /// Gives the summary its steps, and what is known of the loops before them.
  void finish(ProcessSummary& summary);

 private:
  void add_work(Work work);
  void drop_preparation_of_capture();
  void drop_trials();
  void add_start(Nanoseconds began);
  /// Moves the starts of a loop that has been found to `starts_`, except those that it has already.
  void take_starts(StepLoop& loop);
  void drop_loops();
  /// Whether the first start after the ready line comes too late to continue these steps.
  [[nodiscard]] bool pauses_until(Nanoseconds next_start, const Steps& steps) const;
  [[nodiscard]] bool follows_ready(const Steps& steps) const;
  /// Drops the calls of the warm-up, and returns the loop of those that are left.
  std::optional<StepLoop> find_loop_once_ready();
  void note_earlier_loop(const StepLoop& loop);
  /// Looks for a loop in the calls that are held, and then drops all but the last `kept`.
  void search(std::size_t kept);

  bool is_marked_;
  std::vector<Work> calls_;
  std::vector<StepLoop> loops_;
  /// The loops that came just before those of `loops_`, among the same calls.
  std::vector<StepLoop> earlier_loops_;
  std::optional<Steps> marked_;
  Nanoseconds ready_ = 0;
  Nanoseconds lag_ = 0;
  bool has_loop_before_ready_ = false;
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
