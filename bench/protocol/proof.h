#pragma once

#include <optional>

#include "bench/protocol/events.h"

namespace graphbench::protocol {

/// Holds each count of records against its `expected_` counter. Returns what is wrong, such as
/// "gave 0 kernel records...", if a profiler that recorded so little cannot have been tracing the
/// work. A few lost records are no such case: their cost was paid, and both numbers are reported.
std::optional<std::string> find_shortfall(const Counters& counters);

}  // namespace graphbench::protocol
