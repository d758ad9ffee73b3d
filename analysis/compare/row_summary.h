#pragma once

#include "analysis/statistics/controls.h"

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

/// What a verdict needs of a row. It is far smaller than the samples.
struct RowSummary {
  Readings readings;
  // Sorted, in nanoseconds: the samples, and their 99th percentiles and slowest iterations.
  std::vector<double> times;
  std::vector<double> p99s;
  std::vector<double> maxima;
  /// By counter.
  std::map<std::string_view, Records> records;
  Failures failures;
  bool took_turns = false;
  /// See Metric::is_optional().
  bool is_optional = false;

  /// Sets them, and the sorted times that follow from them.
  void set_readings(Readings values);
  /// As it would be on the host of the model's base.
  [[nodiscard]] RowSummary corrected(const ControlModel& controls) const;
};

RowSummary summarize_row(const Series& series);

/// The rows' middle in each part, with no readings and no failures. The rows must have times.
RowSummary typical_row(const std::vector<const RowSummary*>& rows);

}  // namespace graphbench
