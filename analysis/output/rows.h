#pragma once

#include "analysis/result.h"
#include "analysis/time_unit.h"

namespace graphbench {

struct RowStyle {
  TimeUnit unit;
  /// Leaves out measured samples where aggregates stand for them. Failures always stay.
  bool aggregates_only = false;
};

/// A row as Google Benchmark reports it: a repetition, or an aggregate of repetitions.
struct ReportRow {
  std::string name;
  /// "mean", "median", "stddev" or "cv"; empty for a repetition.
  std::string aggregate;
  std::size_t repetition_index = 0;
  /// The style's, except that a row of bytes is always in "ns", which leaves its number as it is.
  TimeUnit unit;
  /// In that unit, or a fraction for "cv".
  double real_time = 0;
  double cpu_time = 0;
  /// The rest of the row.
  Sample sample;

  [[nodiscard]] bool is_fraction() const { return aggregate == "cv"; }
};

/// The repetitions, then aggregates of the measured ones if there are two or more.
std::vector<ReportRow> report_rows(const Series& series, const RowStyle& style);

}  // namespace graphbench
