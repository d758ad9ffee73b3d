#pragma once

#include <mutex>
#include <string>

#include "bench/tap/driver_call.h"

namespace graphbench::tap {

/// Passes the call on, traces it, and returns the driver's result.
CUresult watch(const DriverCall& call);

/// CUPTI is attaching to the driver.
void notice_cupti();

/// The program has been given a function of the driver that should have been wrapped.
void notice_unwatched_function();

/// Traces one NVTX range.
void add_range(const std::string& name, Nanoseconds began, Nanoseconds ended);

/// Guards the state that a forked child inherits. It is never held across a fork.
std::mutex& setup_mutex();

}  // namespace graphbench::tap
