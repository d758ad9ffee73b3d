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
  /// Its sums are of only a part of its work, and have no rows.
  failed,
};

/// The rows of one run of a program, but for its Total, each with one sample. With several ranks
/// each has rows of its own, and a row with no rank has the slowest rank's value.
std::vector<Series> timed_rows(const std::vector<Rank>& ranks, const CommandSpan& command,
                               Ending ending, const std::string& state);

/// Likewise the counts, and the growth of memory in the steps. The run must not have failed.
/// Each row also gets its values in `first_run`.
std::vector<Series> count_rows(const std::vector<Rank>& ranks, Ending ending,
                               const std::string& state, const std::vector<Series>& first_run = {});

/// For Total: how many steps the run had, and how large they were. Empty if it had none.
Counters step_counters(const std::vector<Rank>& ranks, Ending ending);

/// Likewise the rows of memory, from a run in which the tap read it.
std::vector<Series> memory_rows(const std::vector<Rank>& ranks);

/// Says what has no rows. `step_range` is the one that the user named, if any.
std::vector<std::string> notes_on_rows(const std::vector<Rank>& ranks,
                                       const std::string& step_range);

std::string no_step_text(const std::string& step_range);

}  // namespace graphbench::trace
