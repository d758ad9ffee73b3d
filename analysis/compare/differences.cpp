#include "analysis/compare/differences.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include "model/privacy.h"

namespace graphbench {
namespace {

bool describes_the_setup(const std::string& key) {
  if (key.starts_with(kOwnFactPrefix))
    return key == kCommitKey || key == kCommandKey ||
           std::ranges::count(kProgramOptionKeys, key) > 0;
  const std::set<std::string_view> incidental = {
      kDateKey, kExecutableKey, "mhz_per_cpu", "json_schema_version", kSmClockKey, kProbeKey};
  return !incidental.contains(key);
}

/// Whether the fact is of the set-up, and differs. One that is read again at a run's end counts
/// only if it was alike at the start, so that each difference is listed once.
bool is_setup_difference(const std::string& key, const Run& base, const Run& next) {
  // The published forms are compared, because a baseline stores only the identity of its command.
  const auto differs = [&](const std::string& fact) {
    return published_fact(fact, base.fact(fact)) != published_fact(fact, next.fact(fact));
  };
  if (!key.ends_with(kAtEndSuffix)) return describes_the_setup(key) && differs(key);
  const std::string at_start = key.substr(0, key.rfind(kAtEndSuffix));
  return describes_the_setup(at_start) && !differs(at_start) && base.context.contains(key) &&
         next.context.contains(key) && differs(key);
}

bool is_of_the_driver(const std::string& key) {
  return key.starts_with("driver_") || key.starts_with(kKernelModuleKey);
}

/// A run with no profiler records no facts about profilers. That is not a change of the machine.
bool is_of_a_profiler_not_asked_for(const std::string& key, const Run& base, const Run& next) {
  constexpr std::array kPrefixes = {"cupti_", "nsys_", "ncu_", "sanitizer_"};
  const Run& lacking = base.context.contains(key) ? next : base;
  return !lacking.context.contains(key) && lacking.fact(kStatesKey) == kNoProfiler &&
         base.fact(kStatesKey) != next.fact(kStatesKey) &&
         std::ranges::any_of(kPrefixes, [&](const char* each) { return key.starts_with(each); });
}

}  // namespace

std::vector<Difference> find_differences(const Run& base, const Run& next) {
  Context both = base.context;
  both.insert(next.context.begin(), next.context.end());
  std::vector<Difference> differences;
  for (const auto& entry : both) {
    const std::string& key = entry.first;
    if (is_setup_difference(key, base, next) && !is_of_a_profiler_not_asked_for(key, base, next)) {
      differences.push_back({key, base.fact(key), next.fact(key)});
    }
  }
  return differences;
}

std::vector<Difference> published(std::vector<Difference> differences) {
  for (auto& [key, base, next] : differences) {
    base = published_fact(key, base);
    next = published_fact(key, next);
  }
  return differences;
}

std::string difference_text(const Difference& difference) {
  return fmt::format("{}: '{}' became '{}'", difference.key, difference.base, difference.next);
}

std::vector<std::string> difference_warnings(const std::vector<Difference>& differences,
                                             bool is_interleaved) {
  const auto differs = [&](std::string_view key) {
    return std::ranges::count(differences, key, &Difference::key) > 0;
  };
  std::vector<std::string> warnings;
  std::vector<std::string> others;
  for (const Difference& difference : differences) {
    if (!is_of_the_driver(difference.key)) others.push_back(difference.key);
  }
  if (!others.empty() && !is_interleaved) {
    warnings.push_back(
        fmt::format("the runs differ in something other than the driver ({}), and any change may "
                    "come from that",
                    fmt::join(others, ", ")));
  }
  if (!is_interleaved && (differs(kGpuUuidKey) || differs(kGpuNameKey) || differs(kCpuModelKey) ||
                          differs("num_cpus"))) {
    warnings.emplace_back("the runs come from different hardware, and are not directly comparable");
  }
  if (differs(kDriverLibraryKey) && !differs(kKernelModuleKey)) {
    warnings.emplace_back(kUserModeOnlyWarning);
  }
  return warnings;
}

}  // namespace graphbench
