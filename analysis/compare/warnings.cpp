#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare/judging.h"
#include "support/descriptive.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {

std::vector<std::string> run_warnings(std::string_view side, const Run& run) {
  std::vector<std::string> lines = run.caveats;
  std::ranges::move(split(run.fact(kNotesKey), '\n'), std::back_inserter(lines));
  if (!run.is_complete()) lines.push_back("it is incomplete: " + run.fact(kIncompleteReasonKey));
  const auto failing = std::ranges::find_if(
      run.series, [](const Series& series) { return series.count(Outcome::failed) > 0; });
  if (failing != run.series.end() && run.count(Outcome::measured) == 0) {
    lines.push_back("nothing was measured: " + failing->first_message(Outcome::failed));
  }
  for (std::string& line : lines) line = fmt::format("{}: {}", side, line);
  return lines;
}

std::vector<std::string> drift_warnings(const std::vector<TimedRow>& rows) {
  constexpr double kNotableDrift = 1.1;
  std::vector<double> ratios;
  for (const TimedRow& row : rows) {
    if (const auto ratio = control_ratio(row.pair)) ratios.push_back(*ratio);
  }
  const double drift = ratios.empty() ? 1 : median(ratios);
  if (drift < kNotableDrift && drift > 1 / kNotableDrift) return {};
  return {fmt::format(
      "the control, which uses no CUDA, took {} times as long in the new run, so the host itself "
      "changed; graphbench ab is immune to that",
      short_number(drift))};
}

std::vector<std::string> policy_warnings(const Policy& policy, const Run& base, const Run& next) {
  std::vector<std::string> names;
  for (const Run* run : {&base, &next}) {
    for (const Series& series : run->series) names.push_back(series.name);
  }
  std::vector<std::string> lines = policy.unused_patterns(names);
  for (std::string& line : lines)
    line = fmt::format("the policy's pattern '{}' matches no row", line);
  return lines;
}

}  // namespace graphbench
