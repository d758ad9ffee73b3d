#pragma once

#include "analysis/trace/loops.h"
#include "analysis/trace/summary.h"

namespace graphbench::trace {

/// Finds where the steps begin and end. `loop` is the loop in `nest` whose passes are the steps.
Steps bound_steps(Calls calls, const Nest& nest, const Loop& loop);

}  // namespace graphbench::trace
