#pragma once

#include "analysis/statistics/estimates.h"
#include "model/metric.h"

/// Drift is what two unchanged runs differ by, beyond what their samples suggest. More samples do
/// not reduce it. It is given as the variance of one run's level, on a log scale.
namespace graphbench {

/// The drift that has been measured for rows of this kind. `level` is the trimmed mean of the row's
/// samples.
double usual_drift(const Metric& metric, const Estimate& level, bool is_corrected_by_controls);

/// Blends the `usual` drift with the spread of these runs' levels. Only the variance of the result
/// matters, and its value is 0.
Estimate learned_drift(double usual, const std::vector<Estimate>& run_levels);

}  // namespace graphbench
