#pragma once

#include <set>

#include "analysis/trace/summary.h"

/// Whether a run of a user's program counts, and why it failed.
namespace graphbench::trace {

/// Which processes graphbench ended itself.
struct Kills {
  /// Whether graphbench ended all of them, because --duration had passed.
  bool is_stopped = false;
  /// The processes that outlived the command, and the time at which the command ended.
  std::vector<int> pids;
  Nanoseconds at = 0;
  /// The processes that had already ended when graphbench stopped the program.
  std::set<int> ended_before_stop;
};

/// Finds a process that died by a fault or in a CUDA call, although the command ended well. A
/// process that was told to end counts only if it had been in its call for over a second.
std::optional<Failure> find_hidden_death(const std::vector<ProcessSummary>& processes,
                                         const Kills& kills);

/// Why the traces are not whole. Empty if they are.
std::string lost_events_text(const std::vector<ProcessSummary>& processes);

/// Adds what the traces know to the way in which the command ended: the phase, and any CUDA error.
/// A fault of the GPU is a failure even if the program exits with 0.
std::optional<Failure> explain_failure(std::optional<Failure> failure,
                                       const std::vector<Rank>& ranks);

/// Such as "; the last graph call was a launch of graph 2, which was in flight", with any other
/// call in flight. Empty if there was none.
std::string last_calls_text(const std::vector<Rank>& ranks);

/// Returns how many records the profiler should have given and, for CUPTI, how many it gave.
Counters proof_counters(const std::vector<Rank>& ranks, const std::string& state);

/// Why the program was not in the CUPTI state that its rows would claim, if it was not.
std::optional<Failure> find_unproven_state(const std::vector<Rank>& ranks, const std::string& state,
                                           bool has_failed);

}  // namespace graphbench::trace
