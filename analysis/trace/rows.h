#pragma once

#include "analysis/trace/summary.h"
#include "model/fingerprint.h"

namespace graphbench::trace {

/// Gives each graph the number that it had in earlier runs, which `known` keeps.
void number_graphs(std::vector<ProcessSummary>& processes, Fingerprints& known);

/// How a run's command ended.
enum class Ending {
  by_itself,
  /// After --duration. The length of its steady phase then says nothing.
  stopped,
  /// The run did only part of its work, so its sums get no rows.
  failed,
};

/// Returns the timed rows of one run of a program, except Total, each with one sample. With several
/// ranks each has rows of its own, and a row with no rank has the slowest rank's value.
std::vector<Series> timed_rows(const std::vector<Rank>& ranks, const CommandSpan& command,
                               Ending ending, const std::string& state);

/// Like timed_rows(), for the counts and the growth of memory in the steps. The run must not have
/// failed. Each row also gets the values that it has in `first_run`.
std::vector<Series> count_rows(const std::vector<Rank>& ranks, Ending ending,
                               const std::string& state, const std::vector<Series>& first_run = {});

/// Returns the counters of the Total row: how many steps the run had, and how large they were. They
/// are empty if it had no steps.
Counters step_counters(const std::vector<Rank>& ranks, Ending ending);

/// Like timed_rows(), for the rows of memory, from a run in which the tap read the memory in use.
std::vector<Series> memory_rows(const std::vector<Rank>& ranks);

/// Returns notes that tell the user what got no rows. `step_range` is the NVTX range that the user
/// named, if any.
std::vector<std::string> notes_on_rows(const std::vector<Rank>& ranks,
                                       const std::string& step_range);

/// Whether a loop was left out as warm-up, because it came before the ready line.
bool has_loop_before_ready(const std::vector<Rank>& ranks);

/// Says why there are no steps, or that they may not be the loop that the user means. Returns an
/// empty text if there is nothing to say.
std::string note_on_steps(const std::vector<Rank>& ranks, const std::string& step_range);

}  // namespace graphbench::trace
