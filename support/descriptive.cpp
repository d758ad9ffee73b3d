#include "support/descriptive.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graphbench {

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double standard_deviation(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double quantile(std::vector<double> values, double fraction) {
  const double position = fraction * static_cast<double>(values.size() - 1);
  const double whole = std::floor(position);
  const auto lower = values.begin() + static_cast<std::ptrdiff_t>(whole);
  std::nth_element(values.begin(), lower, values.end());
  if (position == whole) return *lower;
  return std::lerp(*lower, *std::min_element(lower + 1, values.end()), position - whole);
}

double median(std::vector<double> values) {
  return quantile(std::move(values), 0.5);
}

}  // namespace graphbench
