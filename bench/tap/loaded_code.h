#pragma once

#include "bench/tap/driver_call.h"

/// What code a process has loaded, for `doctor`.
namespace graphbench::tap {

/// Counts the shared libraries that are loaded now, and notes a framework among them.
void count_libraries(protocol::CodeLog& log);

/// Counts the module that a successful call has loaded, if it is one that loads a module.
void count_module(const DriverCall& call, protocol::CodeLog& log);

}  // namespace graphbench::tap
