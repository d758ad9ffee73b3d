#pragma once

#include "bench/targets/tap_logs.h"

namespace graphbench::runner {

/// The rows of one run of a program, but for its Total, each with one sample. With several ranks
/// each has rows of its own, and a row with no rank has the slowest rank's value.
std::vector<Series> timed_rows(const std::vector<Rank>& ranks, const Transcript& transcript,
                               const std::string& state);

/// Likewise the rows of memory, from a run in which the tap read it.
std::vector<Series> memory_rows(const std::vector<Rank>& ranks);

/// Says which of its graphs and ranges have no rows of their own.
void add_limit_notes(const protocol::ProcessLog& log, JobResult& result);

}  // namespace graphbench::runner
