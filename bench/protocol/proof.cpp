#include "bench/protocol/proof.h"

#include <fmt/format.h>

#include "support/counters.h"

namespace graphbench::protocol {

std::optional<std::string> find_shortfall(const Counters& counters) {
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

}  // namespace graphbench::protocol
