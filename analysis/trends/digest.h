#pragma once

#include <filesystem>

#include "analysis/statistics/estimates.h"
#include "model/name_filter.h"
#include "model/result.h"

/// Runs cut down to a few numbers a row, so that thousands of them fit in memory.
namespace graphbench {

struct RowDigest {
  std::size_t measured = 0;
  std::size_t failed = 0;
  // Of the measured samples, if there are any.
  MedianInterval time;
  double slowest = 0;
  /// Zero if the run has none.
  double control = 0;
  /// Of the first failure.
  std::string message;
  /// Without its profiler, case and axes, so that many rows can share one.
  std::shared_ptr<const Metric> metric;
};

struct RunDigest {
  /// The file's name.
  std::string name;
  /// With no series.
  Run run;
  /// Without the rows that were skipped.
  std::map<std::string, RowDigest> rows;

  /// Null if it has no such row.
  [[nodiscard]] const RowDigest* find(const std::string& row) const;
  /// Null unless the row has times.
  [[nodiscard]] const RowDigest* find_timed(const std::string& row) const;
};

/// The metric of each row, from the last of the runs to have it.
std::map<std::string, Metric> metrics_by_name(const std::vector<const RunDigest*>& runs);

RunDigest make_digest(std::string name, Run run, const NameFilter& filter = {});

struct Digests {
  /// In the order of their files' names.
  std::vector<RunDigest> runs;
  /// An error for each file that could not be read.
  std::vector<std::string> unreadable;
};

/// Reads a folder's .json files on several threads. Throws UsageError if it has none, or if a
/// filter is given and matches nothing.
Digests read_digests(const std::filesystem::path& folder, const NameFilter& filter);

}  // namespace graphbench
