#pragma once

#include "analysis/compare/harm.h"
#include "analysis/trends/history.h"

/// What happened to one row through a history's runs: row_outcomes.cpp and row_times.cpp.
namespace graphbench {

inline constexpr std::size_t kFewestRuns = 3;

struct RowHistory {
  const std::vector<RunDigest>& runs;
  /// For each run: whether its rows moved with their controls, compared with the second-latest run.
  /// See ControlCheck.
  const std::vector<bool>& follows_controls;
  RowRules rules;

  [[nodiscard]] Change change(Change::Kind kind, std::size_t from, std::size_t to,
                              Judgement judgement) const {
    return {.name = rules.name,
            .unit = rules.metric.unit,
            .kind = kind,
            .judgement = rules.relaxed(std::move(judgement)),
            .from = from,
            .to = to,
            .differences = find_differences(runs[from].run, runs[to].run)};
  }
};

/// Finds failures that began or got worse, and that last to the row's latest run.
std::optional<Change> find_failure(const RowHistory& row);
std::optional<Change> find_absence(const RowHistory& row);

struct TimeChanges {
  std::vector<Change> changes;
  bool has_enough_runs = false;
  /// See Sensitivity.
  std::optional<double> detectable;
};

/// `tail` is the accepted chance of taking this row's noise for a change.
TimeChanges find_time_changes(const RowHistory& row, double tail);

}  // namespace graphbench
