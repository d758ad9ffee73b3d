#pragma once

#include <functional>
#include <vector>

/// The tests behind verdicts. docs/statistics.md says why these.
namespace graphbench {

/// Where a set of values lies, and how well that is known.
struct Estimate {
  double value = 0;
  double variance = 0;
  double degrees_of_freedom = 1;
};

/// The sum of two independent estimates, with Welch's degrees of freedom.
Estimate operator+(const Estimate& one, const Estimate& other);

/// A time of zero has no logarithm, and counts as a femtosecond.
double log_time(double nanoseconds);

/// How many of `count` values are cut from either end.
inline std::size_t trimmed_count(std::size_t count) {
  return count / 10;
}

/// The trimmed mean, with its variance as in Yuen's test. A single value has a variance of 0.
Estimate trimmed_mean(std::vector<double> values);

/// A lower bound: the trimmed mean less `margin(variance)`, maximised over all ways to lower some
/// of the values. Unlike the plain bound, it never falls when a value rises.
double monotone_lower_bound(const std::vector<double>& values,
                            const std::function<double(double variance)>& margin);

struct MedianInterval {
  double median = 0;
  double low = 0;
  double high = 0;
};

/// The median, and the two values between which the true median lies with at least 95% confidence,
/// whatever the distribution. With fewer than six values they are the extremes, and the confidence
/// is lower.
MedianInterval median_interval(std::vector<double> values);

/// The number of standard errors that Student's t exceeds with probability `tail`.
double critical_value(double tail, double degrees_of_freedom);

/// The same for a test that is repeated after every sample, where `tail` is the chance of ever
/// crossing the value. The value is huge if there are too few samples.
double sequential_critical_value(double tail, double degrees_of_freedom);

struct FailureCount {
  unsigned failed = 0;
  unsigned trials = 0;
};

/// Fisher's exact one-sided p-value for "new fails more often".
double p_fails_more(FailureCount base, FailureCount next);

}  // namespace graphbench
