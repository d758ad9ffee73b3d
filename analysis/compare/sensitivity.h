#pragma once

#include <map>
#include <string>

/// Describes how large a slowdown a passing comparison would have caught.
namespace graphbench {

/// By row: the ratio of a slowdown that would have been caught nine times in ten.
using Sensitivity = std::map<std::string, double>;

/// How many deviations a value must lie over a bar to be seen over it nine times in ten.
inline constexpr double kNineInTen = 1.2816;

struct SensitivitySummary {
  double median = 0;
  double worst = 0;
  std::string worst_row;
};

/// `rows` must not be empty.
SensitivitySummary summarize_sensitivity(const Sensitivity& rows);

/// A clause for the end of a pass's reason. Empty if there are no rows.
std::string sensitivity_clause(const Sensitivity& rows);

/// A ratio of 1.05 gives "5%".
std::string percent_text(double ratio);

template <typename Json>
Json sensitivity_json(const Sensitivity& rows) {
  if (rows.empty()) return nullptr;
  const SensitivitySummary summary = summarize_sensitivity(rows);
  return {{"median_ratio", summary.median},
          {"worst_ratio", summary.worst},
          {"worst_benchmark", summary.worst_row}};
}

}  // namespace graphbench
