#pragma once

#include <optional>
#include <string>

#include "support/posix.h"

namespace graphbench::protocol {

/// The profiler that a process with this environment runs under, if any, such as "Nsight Systems".
std::optional<std::string> find_external_profiler(const Environment& environment);

}  // namespace graphbench::protocol
