#include "analysis/compare/differences.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace graphbench {
namespace {

bool describes_the_setup(const std::string& key) {
  if (key.starts_with("graphbench_")) return key == "graphbench_commit";
  const std::set<std::string_view> incidental = {
      "date", "executable", "mhz_per_cpu", "json_schema_version", "gpu_sm_clock_mhz", "gpu_probe"};
  return !incidental.contains(key) && !key.ends_with("_at_end");
}

bool is_of_the_driver(const std::string& key) {
  return key.starts_with("driver_") || key.starts_with("kernel_module");
}

}  // namespace

std::vector<Difference> find_differences(const Run& base, const Run& next) {
  Context both = base.context;
  both.insert(next.context.begin(), next.context.end());
  std::vector<Difference> differences;
  for (const auto& entry : both) {
    const std::string& key = entry.first;
    if (describes_the_setup(key) && base.fact(key) != next.fact(key)) {
      differences.push_back({key, base.fact(key), next.fact(key)});
    }
  }
  return differences;
}

std::string difference_text(const Difference& difference) {
  return fmt::format("{}: '{}' became '{}'", difference.key, difference.base, difference.next);
}

std::vector<std::string> difference_warnings(const std::vector<Difference>& differences) {
  const auto differs = [&](std::string_view key) {
    return std::ranges::count(differences, key, &Difference::key) > 0;
  };
  std::vector<std::string> warnings;
  std::vector<std::string> others;
  for (const Difference& difference : differences) {
    if (!is_of_the_driver(difference.key)) others.push_back(difference.key);
  }
  if (!others.empty()) {
    warnings.push_back(
        fmt::format("the runs differ in something other than the driver ({}), and any change may "
                    "come from that",
                    fmt::join(others, ", ")));
  }
  if (differs("gpu_uuid") || differs("gpu_name") || differs("cpu_model") || differs("num_cpus")) {
    warnings.emplace_back("the runs come from different hardware, and are not directly comparable");
  }
  if (differs("driver_library") && !differs("kernel_module")) {
    warnings.emplace_back(
        "both runs used one kernel module, so only the user-mode half of the driver is compared");
  }
  return warnings;
}

}  // namespace graphbench
