#pragma once

#include "model/counters.h"

namespace graphbench::worker {

/// Times a short, fixed mix of arithmetic, memory access and system calls that uses no CUDA, in
/// microseconds. It lets analysis tell a slower host from a slower driver. Stored results are
/// compared through it, so changing the work needs a new counter name.
double time_control_us();

}  // namespace graphbench::worker
