#include "analysis/statistics/estimates.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/hypergeometric.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <span>

#include "support/descriptive.h"

namespace graphbench {
namespace {

/// Stands in for a time of zero, which has no logarithm.
constexpr double kShortestNs = 1e-6;

struct Trimmed {
  double mean;
  double variance_of_mean;
  double degrees_of_freedom;
};

Trimmed trim_logs(std::vector<double> values) {
  for (double& value : values) value = std::log(std::max(value, kShortestNs));
  std::ranges::sort(values);
  const std::size_t cut = values.size() / 10;
  const std::span<const double> kept = std::span(values).subspan(cut, values.size() - 2 * cut);
  const double lowest = kept.front();
  const double highest = kept.back();
  // Rounding must not make equal values look like a tiny, very certain difference.
  const auto count = static_cast<double>(kept.size());
  if (lowest == highest) return {lowest, 0, count - 1};

  const double centre = mean(kept);
  for (double& value : values) value = std::clamp(value, lowest, highest);
  const double squares =
      std::pow(standard_deviation(values), 2) * static_cast<double>(values.size() - 1);
  return {centre, squares / (count * (count - 1)), count - 1};
}

}  // namespace

double Shift::p_slower() const {
  if (standard_error == 0) {
    if (estimate == 0) return 0.5;
    return estimate > 0 ? 0 : 1;
  }
  return cdf(complement(boost::math::students_t(degrees_of_freedom), estimate / standard_error));
}

double critical_value(double tail, double degrees_of_freedom) {
  return quantile(complement(boost::math::students_t(degrees_of_freedom), tail));
}

Shift estimate_shift(const std::vector<double>& base, const std::vector<double>& next) {
  const Trimmed before = trim_logs(base);
  const Trimmed after = trim_logs(next);
  const double variance = before.variance_of_mean + after.variance_of_mean;
  Shift shift{after.mean - before.mean, std::sqrt(variance)};
  if (variance == 0) return shift;
  const auto share = [&](const Trimmed& side) {
    return std::pow(side.variance_of_mean / variance, 2) / side.degrees_of_freedom;
  };
  shift.degrees_of_freedom = 1 / (share(before) + share(after));
  return shift;
}

std::vector<double> holm_adjusted(const std::vector<double>& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return p_values[index]; });
  std::vector<double> adjusted(p_values.size());
  double so_far = 0;
  std::size_t left = p_values.size();
  for (const std::size_t index : order) {
    so_far = std::max(so_far, static_cast<double>(left--) * p_values[index]);
    adjusted[index] = std::min(so_far, 1.0);
  }
  return adjusted;
}

MedianInterval median_interval(std::vector<double> values) {
  std::ranges::sort(values);
  const boost::math::binomial below_median(static_cast<double>(values.size()), 0.5);
  std::size_t outside = 0;
  while (cdf(below_median, outside + 1) <= 0.025) ++outside;
  return {median(values), values[outside], values[values.size() - 1 - outside]};
}

double p_fails_more(FailureCount base, FailureCount next) {
  // At the fewest failures that the totals allow, nothing is less extreme.
  if (next.failed == 0 || base.failed == base.trials) return 1;
  const boost::math::hypergeometric in_new(base.failed + next.failed, next.trials,
                                           base.trials + next.trials);
  return cdf(complement(in_new, next.failed - 1));
}

}  // namespace graphbench
