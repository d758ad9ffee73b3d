#pragma once

#include "analysis/result.h"
#include "bench/runner/setup.h"

namespace graphbench::runner {

/// A run with no results yet, whose context holds all that is known without touching a GPU.
Run describe_host(const Setup& setup);

}  // namespace graphbench::runner
