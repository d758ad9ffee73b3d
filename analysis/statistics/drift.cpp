#include "analysis/statistics/drift.h"

#include <algorithm>
#include <cmath>

#include "support/descriptive.h"

namespace graphbench {

// docs/statistics.md says which runs these figures come from.
double usual_drift(const Metric& metric, double sample_spread, bool is_corrected_by_controls) {
  constexpr double kOfDevice = 0.0015;
  constexpr double kOfHost = 0.013;
  constexpr double kOfHostMemory = 0.028;
  constexpr double kLargest = 0.05;
  if (metric.pace == Pace::memory) return 0;
  if (metric.pace == Pace::device) return kOfDevice * kOfDevice;
  // Each process falls into one of two modes a fifth apart, and their mix changes from run to run.
  // No control shows that, and a base that stayed in one mode does not either.
  if (metric.case_name == "Conditional/HostLoop") return kLargest * kLargest;
  // No control resembles a profiler's work.
  if (is_corrected_by_controls && metric.profiler == kNoProfiler) return kOfHost * kOfHost;
  double deviation = std::hypot(kOfHost, 0.6 * sample_spread);
  if (metric.is_large()) deviation = std::hypot(kOfHostMemory, 0.7 * sample_spread);
  if (metric.stage == Stage::startup) deviation = std::hypot(kOfHostMemory, 0.5 * sample_spread);
  return std::pow(std::min(deviation, kLargest), 2);
}

Estimate learned_drift(double usual, const std::vector<Estimate>& run_levels) {
  constexpr double kWellKnown = 200;
  if (run_levels.size() < 2) return {0, usual, kWellKnown};
  std::vector<double> levels;
  std::vector<double> variances;
  for (const Estimate& level : run_levels) {
    levels.push_back(level.value);
    variances.push_back(level.variance);
  }
  const auto weight = static_cast<double>(levels.size() - 1);
  const double seen = std::max(0.0, std::pow(standard_deviation(levels), 2) - mean(variances));
  // Runs made close together share much of their drift, so it takes many to show that it is small.
  const double usual_weight = seen > usual ? 2 : 30;
  const double total = usual_weight + weight;
  return Estimate{0, usual * usual_weight / total, kWellKnown} +
         Estimate{0, seen * weight / total, 2 * total};
}

}  // namespace graphbench
