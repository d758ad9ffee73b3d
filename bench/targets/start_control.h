#pragma once

#include "bench/process/supervisor.h"

namespace graphbench::runner {

/// Starts graphbench-start-control a few times, and returns how long that usually took, in
/// microseconds. Returns nothing if the user interrupts. Throws UsageError if it cannot be run.
std::optional<double> time_start_control_us(const Executor& execute);

}  // namespace graphbench::runner
