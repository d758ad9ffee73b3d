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
  /// The message of the first failure.
  std::string message;
  /// A message for each cause.
  std::map<std::string, std::string> causes;
};

/// What a profiler recorded of one kind, as medians over the samples.
struct Records {
  double count = 0;
  double per_iteration = 0;
  /// The fraction of the expected records that arrived, at most 1. Release 1 did not store how many
  /// were expected.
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

  /// Sets `readings`, and the sorted times that follow from them.
  void set_readings(Readings values);
  /// A copy whose times are corrected to the host's speed in the model's base.
  [[nodiscard]] RowSummary corrected(const ControlModel& controls) const;
};

RowSummary summarize_row(const Series& series);

/// A summary made of the medians of `rows`, with no readings and no failures. The rows must have
/// times.
RowSummary typical_row(const std::vector<const RowSummary*>& rows);

}  // namespace graphbench
