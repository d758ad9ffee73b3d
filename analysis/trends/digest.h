#pragma once

#include <filesystem>
#include <set>

#include "analysis/compare/harm.h"
#include "analysis/statistics/controls.h"
#include "model/name_filter.h"
#include "model/result.h"

/// Runs cut down to a few numbers a row, so that thousands of them fit in memory.
namespace graphbench {

struct RowDigest : RowSummary {
  /// The median and its interval, if the row has times.
  MedianInterval time;
  StartControls start_controls;
  /// The row's metric. The runs that one thread reads share one copy.
  std::shared_ptr<const Metric> metric;
};

struct RunDigest {
  /// The file's name.
  std::string name;
  /// The run with its series removed.
  Run run;
  /// Skipped rows are not here, but in `skipped_rows`.
  std::map<std::string, RowDigest> rows;
  std::set<std::string> skipped_rows;
  /// The most samples that a row has.
  std::size_t rounds = 0;
  /// See control_level().
  std::optional<double> control;
  GpuUsers gpu_users;
  /// What chose the run's rows: its own filter, and the profiler states in which it has any row.
  NameFilter filter;
  std::set<std::string> states;

  /// Returns null if the run has no such row.
  [[nodiscard]] const RowDigest* find(const std::string& row) const;
  /// Null unless the row has times above zero.
  [[nodiscard]] const RowDigest* find_timed(const std::string& row) const;
  /// Whether this run lacks a row of `other` only because it was not asked for the row, or ended
  /// early.
  [[nodiscard]] bool left_out(const std::string& row, const RunDigest& other) const;
};

/// The metric of each row, from the last run that has it. A program's row counts as optional only
/// if it is optional in most of those runs.
std::map<std::string, Metric> metrics_by_name(const std::vector<const RunDigest*>& runs);

/// Metrics by row name, so that digests need no copies of their own.
using SharedMetrics = std::map<std::string, std::shared_ptr<const Metric>>;

RunDigest make_digest(std::string name, Run run, const NameFilter& filter = {},
                      SharedMetrics* metrics = nullptr);

struct Digests {
  /// In the order of their files' names.
  std::vector<RunDigest> runs;
  /// An error for each file that could not be read.
  std::vector<std::string> unreadable;
  /// A warning that names the folder's other entries.
  std::optional<std::string> warning;
};

/// Reads a folder's .json files on several threads. Throws UsageError if it has none, or if a
/// filter is given and matches nothing.
Digests read_digests(const std::filesystem::path& folder, const NameFilter& filter);

}  // namespace graphbench
