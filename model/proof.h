#pragma once

#include <fmt/format.h>

#include <optional>

#include "model/counters.h"

/// How a profiler shows that it was tracing.
namespace graphbench {

/// Compares each count of records with its `expected_` counter. If the profiler recorded so little
/// that it cannot have been tracing the work, returns a text such as "gave 0 kernel records...". A
/// few lost records are accepted, because their cost was paid and both numbers are reported.
inline std::optional<std::string> find_shortfall(const Counters& counters) {
  const auto count = [&](const std::string& name) {
    const auto found = counters.find(name);
    return found != counters.end() ? found->second : 0;
  };
  const double dropped = count(kDroppedRecords);
  for (const std::string name : {kKernelRecords, kGraphRecords, kApiRecords}) {
    const double expected = count(kExpectedPrefix + name);
    const double actual = count(name);
    if (expected == 0 || (actual > 0 && actual + dropped >= expected / 2)) continue;
    return fmt::format("gave {:.0f} {} records and dropped {:.0f}, where {:.0f} were expected",
                       actual, name.substr(0, name.find('_')), dropped, expected);
  }
  return std::nullopt;
}

/// The name of the kernel in kernels/marker.cu, which a worker runs under nsys. It repeats no text
/// that a trace is likely to hold, so that it can be found in a compressed raw stream.
inline constexpr const char* kMarkerKernel = "gb7vxz2kwj9zq4x";

}  // namespace graphbench
