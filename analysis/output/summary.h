#pragma once

#include "analysis/result.h"

namespace graphbench {

/// What a person wants from a run: start-up by phase, each profiler state as a multiple of `none`,
/// the costs by size, and whatever went wrong.
std::string run_summary(const Run& run);

/// Only the last part: notes, skips, failures, and why the run is incomplete.
std::string run_problems(const Run& run);

}  // namespace graphbench
