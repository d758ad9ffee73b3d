#include "analysis/statistics/estimates.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/hypergeometric.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <span>

#include "support/descriptive.h"

namespace graphbench {

Estimate operator+(const Estimate& one, const Estimate& other) {
  Estimate sum{one.value + other.value, one.variance + other.variance};
  if (sum.variance == 0) return sum;
  const auto share = [&](const Estimate& part) {
    return std::pow(part.variance / sum.variance, 2) / part.degrees_of_freedom;
  };
  sum.degrees_of_freedom = 1 / (share(one) + share(other));
  return sum;
}

double log_time(double nanoseconds) {
  return std::log(std::max(nanoseconds, 1e-6));
}

Estimate trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t cut = trimmed_count(values.size());
  const std::span<const double> kept = std::span(values).subspan(cut, values.size() - 2 * cut);
  const double lowest = kept.front();
  const double highest = kept.back();
  // Rounding must not make equal values look like a tiny, very certain difference.
  const auto count = static_cast<double>(kept.size());
  if (lowest == highest) return {lowest, 0, std::max(count - 1, 1.0)};

  const double centre = mean(kept);
  for (double& value : values) value = std::clamp(value, lowest, highest);
  const double squares =
      std::pow(standard_deviation(values), 2) * static_cast<double>(values.size() - 1);
  return {centre, squares / (count * (count - 1)), count - 1};
}

// The best way to lower values is to cap them all at one level. The bound has a single peak as a
// function of that cap, so a ternary search finds it.
double monotone_lower_bound(const std::vector<double>& values,
                            const std::function<double(double variance)>& margin) {
  const auto bound_under = [&](double cap) {
    std::vector<double> capped = values;
    for (double& value : capped) value = std::min(value, cap);
    const Estimate centre = trimmed_mean(std::move(capped));
    return centre.value - margin(centre.variance);
  };
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  double low = sorted[trimmed_count(sorted.size())];
  double high = sorted[sorted.size() - 1 - trimmed_count(sorted.size())];
  constexpr double kPrecision = 1e-9;
  while (high - low > kPrecision) {
    const double third = (high - low) / 3;
    if (bound_under(low + third) < bound_under(high - third)) {
      low += third;
    } else {
      high -= third;
    }
  }
  return bound_under(low);
}

double critical_value(double tail, double degrees_of_freedom) {
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return quantile(
      complement(boost::math::students_t_distribution<double, Policy>(degrees_of_freedom), tail));
}

// The t at which the likelihood ratio, averaged over a normal prior on the effect, reaches 1 / (2
// tail). By Ville's inequality, noise gets there in one direction with a chance of at most `tail`,
// however many samples are added.
double sequential_critical_value(double tail, double degrees_of_freedom) {
  constexpr double kNever = 1e3;
  // Any prior is valid. This one keeps the value low from about ten samples on.
  const double prior_variance = std::pow(std::log(2 * tail), 2) / 10;
  const double count = degrees_of_freedom + 1;
  const double shrinkage = 1 / (1 + count * prior_variance);
  const double root = std::pow(2 * tail * std::sqrt(shrinkage), -2 / count);
  if (shrinkage * root >= 1) return kNever;
  return std::min(kNever, std::sqrt(degrees_of_freedom * (root - 1) / (1 - shrinkage * root)));
}

MedianInterval median_interval(std::vector<double> values) {
  std::ranges::sort(values);
  const boost::math::binomial below_median(static_cast<double>(values.size()), 0.5);
  std::size_t outside = 0;
  while (cdf(below_median, outside + 1) <= 0.025) ++outside;
  return {median(values), values[outside], values[values.size() - 1 - outside]};
}

double p_fails_more(FailureCount base, FailureCount next) {
  // The new side has the fewest failures that the totals allow, so every outcome is at least as
  // extreme.
  if (next.failed == 0 || base.failed == base.trials) return 1;
  const boost::math::hypergeometric in_new(base.failed + next.failed, next.trials,
                                           base.trials + next.trials);
  return cdf(complement(in_new, next.failed - 1));
}

}  // namespace graphbench
