#pragma once

#include "bench/targets/tap_logs.h"

/// Whether a run of a user's program counts, and why it failed.
namespace graphbench::runner {

/// Adds what the logs know to the way in which the command ended: the phase, and any CUDA error.
/// A fault of the GPU is a failure even if the program exits with 0.
std::optional<Failure> explain_failure(std::optional<Failure> failure,
                                       const std::vector<Rank>& ranks);

/// Such as "; the last graph call was a launch of graph 2, in flight". Empty if there was none.
std::string last_graph_call_text(const std::vector<Rank>& ranks);

/// The records that the profiler must have given and, for CUPTI, those that it gave.
Counters proof_counters(const std::vector<Rank>& ranks, const std::string& state);

/// Why the program was not in the CUPTI state that its rows would claim, if it was not.
std::optional<Failure> find_unproven_state(const std::vector<Rank>& ranks, const std::string& state,
                                           bool has_failed);

}  // namespace graphbench::runner
