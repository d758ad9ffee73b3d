#pragma once

#include <vector>

/// The tests behind verdicts. docs/statistics.md says why these.
namespace graphbench {

/// How one set of times differs from another, on a log scale.
struct Shift {
  /// The log of the ratio, new over base.
  double estimate = 0;
  double standard_error = 0;
  double degrees_of_freedom = 1;

  /// The one-sided p-value for "new is slower".
  [[nodiscard]] double p_slower() const;
};

/// Yuen's test: Welch's, on logs, with a tenth of each side trimmed from either end. Needs two
/// samples a side.
Shift estimate_shift(const std::vector<double>& base, const std::vector<double>& next);

/// Holm's adjusted p-values, in the order given.
std::vector<double> holm_adjusted(const std::vector<double>& p_values);

struct MedianInterval {
  double median = 0;
  double low = 0;
  double high = 0;
};

/// The median, between the two values that hold the true one with at least 95% confidence, whatever
/// the distribution. With fewer than six values they are the extremes, and less sure.
MedianInterval median_interval(std::vector<double> values);

/// How many standard errors, estimated with these degrees of freedom, leave `tail` beyond them.
double critical_value(double tail, double degrees_of_freedom);

struct FailureCount {
  unsigned failed = 0;
  unsigned trials = 0;
};

/// Fisher's exact one-sided p-value for "new fails more often".
double p_fails_more(FailureCount base, FailureCount next);

}  // namespace graphbench
