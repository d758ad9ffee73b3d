#pragma once

#include "bench/tap/driver_call.h"
#include "bench/tap/trace_writer.h"

/// What code a process has loaded, for `doctor`.
namespace graphbench::tap {

/// Notes the shared libraries that are loaded now, and a framework among them.
void describe_libraries(TraceWriter& trace);

/// The size of what a successful call has loaded. 0 if it is not one that loads a module.
std::uint64_t module_bytes(const DriverCall& call);

}  // namespace graphbench::tap
