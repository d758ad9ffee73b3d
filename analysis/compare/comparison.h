#pragma once

#include <set>

#include "analysis/compare/differences.h"
#include "analysis/compare/policy.h"
#include "analysis/compare/sensitivity.h"
#include "analysis/compare/verdict.h"

namespace graphbench {

struct CompareOptions {
  NameFilter filter;
  Policy policy;
  /// If set, a row that is too noisy to settle keeps the comparison from passing.
  bool strict = false;
};

struct Comparison {
  Gate gate = Gate::pass;
  std::string reason;
  bool is_of_program = false;
  /// For a program that fails: sentences that follow the reason, and say why and where.
  std::vector<std::string> causes;
  std::vector<Difference> differences;
  std::vector<std::string> warnings;
  /// See settling_command(). Only `compare` sets it.
  std::string command;
  /// Worst first.
  std::vector<RowComparison> rows;

  /// The reason and its first cause, for a place that has room for only one line.
  [[nodiscard]] std::string reason_with_cause() const;
  [[nodiscard]] Sensitivity sensitivity() const;
};

/// Throws UsageError if a filter is given and matches no row of either run, or as
/// Policy::check_against() does.
Comparison compare(const Run& base, const Run& next, const CompareOptions& options);

/// The name of the row that must be scheduled to get a sample of `row`. For a program that is
/// Total, because one run gives all its rows.
std::string row_to_schedule(const RowComparison& row);

/// The rows that more rounds could settle, or must confirm.
std::set<std::string> rows_to_repeat(const Comparison& comparison);

}  // namespace graphbench
