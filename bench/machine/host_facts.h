#pragma once

#include "model/result.h"
#include "support/clock.h"

namespace graphbench::runner {

std::string host_name();

/// A run with no results yet, whose context describes this host and this build.
Run describe_host();

/// What the run cost: its time, the part of that in which a worker was alive, and the runner's own
/// CPU time and memory.
Context describe_cost(Nanoseconds elapsed, Nanoseconds in_workers);

}  // namespace graphbench::runner
