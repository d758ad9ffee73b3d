#pragma once

#include "analysis/result.h"

namespace graphbench {

/// The costs per node and per trip, and the break-even points, with no profiler. Empty if the run
/// has too few sizes for any.
std::string answers_text(const Run& run);

}  // namespace graphbench
