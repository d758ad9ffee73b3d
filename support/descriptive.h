#pragma once

#include <span>
#include <vector>

namespace graphbench {

// All of these need at least one value.

double mean(std::span<const double> values);
/// With n - 1 degrees of freedom; 0 for one value.
double standard_deviation(std::span<const double> values);
/// Interpolates between neighbours. `fraction` is in [0, 1].
double quantile(std::vector<double> values, double fraction);
double median(std::vector<double> values);

}  // namespace graphbench
