#include "analysis/compare/sensitivity.h"

#include <fmt/format.h>

#include <cmath>

#include "support/descriptive.h"
#include "support/strings.h"

namespace graphbench {

SensitivitySummary summarize_sensitivity(const Sensitivity& rows) {
  SensitivitySummary summary;
  std::vector<double> ratios;
  for (const auto& [name, ratio] : rows) {
    ratios.push_back(ratio);
    if (ratio > summary.worst) summary = {0, ratio, name};
  }
  summary.median = median(ratios);
  return summary;
}

std::string sensitivity_clause(const Sensitivity& rows) {
  if (rows.empty()) return "";
  const SensitivitySummary summary = summarize_sensitivity(rows);
  std::string start = "; it would have caught a slowdown of " + percent_text(summary.median);
  if (rows.size() == 1) return start;
  return fmt::format("{} in half of {}, and of {} in any", start,
                     counted(rows.size(), "tested row"), percent_text(summary.worst));
}

std::string percent_text(double ratio) {
  return fmt::format("{:g}%", std::round(1000 * (ratio - 1)) / 10);
}

}  // namespace graphbench
