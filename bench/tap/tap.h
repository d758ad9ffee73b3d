#pragma once

#include <mutex>
#include <string>

#include "bench/tap/driver_call.h"

namespace graphbench::tap {

/// Passes the call on, logs it, and returns the driver's result.
CUresult watch(const DriverCall& call);

/// CUPTI is attaching to the driver.
void notice_cupti();

/// Logs one NVTX range.
void add_range(const std::string& name, Nanoseconds took);

/// Guards the state that a forked child inherits. It is never held across a fork.
std::mutex& setup_mutex();

}  // namespace graphbench::tap
