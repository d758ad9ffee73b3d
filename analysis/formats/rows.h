#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "model/result.h"

namespace graphbench {

struct TimeUnit {
  std::string_view name = "us";
  double nanoseconds = 1e3;
};

/// One of Google Benchmark's four units, by its name.
inline std::optional<TimeUnit> find_time_unit(std::string_view name) {
  constexpr std::array<TimeUnit, 4> kUnits = {{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}}};
  for (const TimeUnit& unit : kUnits) {
    if (unit.name == name) return unit;
  }
  return std::nullopt;
}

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
  /// The row's other fields.
  Sample sample;
  /// Whether the row carries the metric. An aggregate does so only if it replaces the repetitions.
  bool has_metric = true;

  [[nodiscard]] bool is_fraction() const { return aggregate == "cv"; }
};

/// The repetitions, then aggregates of the measured ones if there are two or more.
std::vector<ReportRow> report_rows(const Series& series, const RowStyle& style);

}  // namespace graphbench
