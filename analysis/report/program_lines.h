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
  /// `none`, unless the run has no such rows.
  [[nodiscard]] std::string_view base_state() const { return base_state_; }

  /// Null if the run has no such row.
  [[nodiscard]] const StateTable::Line* line(std::string_view which, const Axes& axes) const;
  /// In the base state, or for memory in `none`. Null if it has no value.
  [[nodiscard]] const Series* series(std::string_view which, const Axes& axes) const;

  /// The values of an axis, with those first on which the program spends most time.
  [[nodiscard]] std::vector<std::string> by_time_spent(const std::string& axis) const;

 private:
  StateTable table_;
  std::string_view base_state_ = kNoProfiler;
  std::unordered_map<std::string, const StateTable::Line*> by_name_;
};

/// What a row takes in one run, over all its calls.
double time_spent(const Series& series);

}  // namespace graphbench
