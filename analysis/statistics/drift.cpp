#include "analysis/statistics/drift.h"

#include <algorithm>
#include <cmath>

#include "support/descriptive.h"

namespace graphbench {

// docs/statistics.md says which runs these figures come from.
double usual_drift(const Metric& metric, const Estimate& level, bool is_corrected_by_controls) {
  constexpr double kOfDevice = 0.0015;
  constexpr double kOfHost = 0.013;
  constexpr double kOfHostMemory = 0.028;
  constexpr double kLargest = 0.05;
  if (metric.drift > 0) return metric.drift * metric.drift;
  if (metric.pace == Pace::memory) return 0;
  if (metric.pace == Pace::device) return kOfDevice * kOfDevice;
  // No control resembles a profiler's work, so only rows with no profiler get the smaller drift.
  if (is_corrected_by_controls && metric.profiler == kNoProfiler) return kOfHost * kOfHost;
  const double sample_spread = std::sqrt(level.variance * (level.degrees_of_freedom + 1));
  const bool fills_memory = metric.is_large() || metric.stage == Stage::startup;
  const double deviation = std::hypot(fills_memory ? kOfHostMemory : kOfHost, 0.6 * sample_spread);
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
