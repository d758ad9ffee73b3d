#include "analysis/statistics/host_share.h"

#include <map>

namespace graphbench {

// docs/statistics.md says which runs these figures come from.
HostShare usual_host_share(const Metric& metric) {
  struct BySize {
    HostShare small;
    HostShare large;
  };
  constexpr HostShare kUnknown = {0.5, 0.4};
  // These rows work on the host alone. A large graph also misses the CPU's caches, which a busy
  // host shares with other work.
  constexpr BySize kBuilding = {{1, 0.09}, {1.1, 0.2}};
  constexpr BySize kLaunching = {{0.9, 0.17}, {1.6, 0.6}};
  // These rows mostly or only wait for the GPU.
  constexpr BySize kWaiting = {{0.15, 0.1}, {0.3, 0.15}};
  constexpr BySize kLaunchingAndWaiting = {{0.3, 0.15}, {0.3, 0.15}};
  constexpr BySize kOnDevice = {{0, 0.03}, {0, 0.03}};
  // These follow the host's load. An exit waits for the other CPUs, and cuInit mostly for the GPU.
  constexpr BySize kExiting = {{0.75, 0.25}, {0.75, 0.25}};
  constexpr BySize kStartingDriver = {{0.1, 0.1}, {0.1, 0.1}};
  constexpr HostShare kStarting = {0.2, 0.2};
  static const std::map<std::string, BySize> by_case = {
      {"Init/Exit", kExiting},
      {"Init/cuInit", kStartingDriver},
      {"Graph/Capture", kBuilding},
      {"Graph/Instantiate", kBuilding},
      {"Replay/Instantiate", kBuilding},
      {"Replay/Update", kBuilding},
      {"Graph/LaunchCall", kLaunching},
      {"Mixed/LaunchCall", kLaunching},
      {"Replay/LaunchCall", kLaunching},
      {"Graph/FirstLaunch", kWaiting},
      {"Graph/RoundTrip", kWaiting},
      {"Replay/RoundTrip", kWaiting},
      {"Conditional/While", kWaiting},
      {"Conditional/Unrolled", kWaiting},
      {"Conditional/HostLoop", kLaunchingAndWaiting},
      {"Stream/RoundTrip", kLaunchingAndWaiting},
      {"Conditional/If", kOnDevice},
      {"Graph/DeviceTime", kOnDevice},
      {"Graph/BackToBack", kOnDevice}};
  const auto found = by_case.find(metric.case_name);
  // A profiler adds host work to any row, so the table does not apply under one.
  if (metric.profiler != kNoProfiler) return kUnknown;
  if (found == by_case.end()) return metric.stage == Stage::startup ? kStarting : kUnknown;
  return metric.is_large() ? found->second.large : found->second.small;
}

}  // namespace graphbench
