#pragma once

#include <mutex>
#include <string>

#include "bench/tap/driver_call.h"

namespace graphbench::tap {

/// Passes the call on, traces it, and returns the driver's result.
CUresult watch(const DriverCall& call);

/// Called when a CUPTI attaches to the driver.
void notice_cupti();

/// Called when the program is given a driver function unwrapped, because no wrapper was left.
void notice_unwatched_function();

/// Traces one NVTX range.
void add_range(const std::string& name, Nanoseconds began, Nanoseconds ended, bool is_nested);

/// Guards the state that a forked child inherits. It is never held across a fork.
std::mutex& setup_mutex();

}  // namespace graphbench::tap
