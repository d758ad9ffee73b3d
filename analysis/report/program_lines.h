#pragma once

#include <unordered_map>

#include "analysis/report/state_table.h"

namespace graphbench {

/// Finds the rows of a user's program, and those that matter most. It points into the run.
class ProgramLines {
 public:
  using Axes = std::map<std::string, std::string>;

  explicit ProgramLines(const Run& run);

  [[nodiscard]] const StateTable& table() const { return table_; }
  /// The state `none` or, if the run has no rows in it, another of its states.
  [[nodiscard]] std::string_view base_state() const { return base_state_; }

  /// Null if the run has no such row.
  [[nodiscard]] const StateTable::Line* line(std::string_view which, const Axes& axes) const;
  /// The row in the base state, or in `none` for a memory row. Returns null if it has no value.
  [[nodiscard]] const Series* series(std::string_view which, const Axes& axes) const;

  /// The values of an axis, sorted by the time that the program spends on each, longest first.
  [[nodiscard]] std::vector<std::string> by_time_spent(const std::string& axis) const;

 private:
  StateTable table_;
  std::string_view base_state_ = kNoProfiler;
  std::unordered_map<std::string, const StateTable::Line*> by_name_;
};

/// The total time of all the row's calls in one run.
double time_spent(const Series& series);

}  // namespace graphbench
