#pragma once

#include "analysis/report/html.h"
#include "analysis/trends/digest.h"

/// Each row across the runs of a history, or the nodes of a fleet.
namespace graphbench {

using RunList = std::vector<const RunDigest*>;

/// The rows that have times, with the most interesting first.
std::vector<std::string> rows_by_interest(const RunList& runs);

/// A few of those rows, with their lowest, middle and highest medians, and with `shows_latest` that
/// of the last run.
std::string figures_table(const RunList& runs, bool shows_latest, std::size_t width);

struct ChartMarks {
  /// The indices of the runs at which the driver changed.
  std::set<std::size_t> drivers;
  /// For each row, the indices of the runs at which it changed or stands out.
  std::map<std::string, std::set<std::size_t>> rows;
  /// The labels at the two ends of the axis.
  std::string first;
  std::string last;
};

/// A chart for each row: its medians inside the band of their intervals. Rows with marks come
/// first.
report::Html trend_charts(const RunList& runs, const ChartMarks& marks);

}  // namespace graphbench
