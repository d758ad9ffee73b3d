#pragma once

#include "analysis/statistics/estimates.h"
#include "model/result.h"

namespace graphbench {

/// The middle of a set of values, and its ends once a tenth is trimmed from each.
struct Spread {
  double low = 0;
  double median = 0;
  double high = 0;
};

/// `sorted` must not be empty.
Spread spread_of(const std::vector<double>& sorted);

struct Failures {
  FailureCount count;
  /// Of the first failure.
  std::string message;
  /// A message for each cause.
  std::map<std::string, std::string> causes;
};

/// What a profiler recorded of one kind, as medians over the samples.
struct Records {
  double count = 0;
  double per_iteration = 0;
  /// Of those that were expected, up to 1. Release 1 did not say how many that was.
  std::optional<double> share;
};

/// What the rules of harm.h need of a row. It is far smaller than the samples.
struct RowSummary {
  // Sorted, in nanoseconds: the samples, and their 99th percentiles and slowest iterations.
  std::vector<double> times;
  std::vector<double> p99s;
  std::vector<double> maxima;
  /// By counter.
  std::map<std::string_view, Records> records;
  Failures failures;
  bool took_turns = false;
};

RowSummary summarize_row(const Series& series);

/// Each part from whichever row is in the middle for it, and no failures. The rows must have times.
RowSummary typical_row(const std::vector<const RowSummary*>& rows);

}  // namespace graphbench
