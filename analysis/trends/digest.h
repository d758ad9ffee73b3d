#pragma once

#include <filesystem>
#include <set>

#include "analysis/compare/row_summary.h"
#include "analysis/statistics/controls.h"
#include "model/name_filter.h"
#include "model/result.h"

/// Runs cut down to a few numbers a row, so that thousands of them fit in memory.
namespace graphbench {

struct RowDigest : RowSummary {
  /// Of the times, if there are any.
  MedianInterval time;
  StartControls start_controls;
  /// The row's, shared among the runs that one thread reads.
  std::shared_ptr<const Metric> metric;
};

struct RunDigest {
  /// The file's name.
  std::string name;
  /// With no series.
  Run run;
  /// Without the rows that were skipped.
  std::map<std::string, RowDigest> rows;
  std::set<std::string> skipped_rows;
  /// The most samples that a row has.
  std::size_t rounds = 0;
  /// See control_level().
  std::optional<double> control;
  /// What chose its rows: its own filter, and the profiler states that it has any row of.
  NameFilter filter;
  std::set<std::string> states;

  /// Null if it has no such row.
  [[nodiscard]] const RowDigest* find(const std::string& row) const;
  /// Null unless the row has times above zero.
  [[nodiscard]] const RowDigest* find_timed(const std::string& row) const;
  /// Whether it lacks a row of the run `other` because it was not asked for it, or ended early.
  [[nodiscard]] bool left_out(const std::string& row, const RunDigest& other) const;
};

/// The metric of each row, from the last of the runs to have it. That a program seldom had the row
/// counts only if it is so in most of the runs.
std::map<std::string, Metric> metrics_by_name(const std::vector<const RunDigest*>& runs);

/// By row, so that digests need no copies of their own.
using SharedMetrics = std::map<std::string, std::shared_ptr<const Metric>>;

RunDigest make_digest(std::string name, Run run, const NameFilter& filter = {},
                      SharedMetrics* metrics = nullptr);

struct Digests {
  /// In the order of their files' names.
  std::vector<RunDigest> runs;
  /// An error for each file that could not be read.
  std::vector<std::string> unreadable;
  /// Names what else is in the folder.
  std::optional<std::string> warning;
};

/// Reads a folder's .json files on several threads. Throws UsageError if it has none, or if a
/// filter is given and matches nothing.
Digests read_digests(const std::filesystem::path& folder, const NameFilter& filter);

}  // namespace graphbench
