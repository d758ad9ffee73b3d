#pragma once

#include <set>

#include "analysis/compare/differences.h"
#include "analysis/compare/policy.h"
#include "analysis/compare/verdict.h"

namespace graphbench {

struct CompareOptions {
  NameFilter filter;
  Policy policy;
  /// Rows too noisy to settle keep the comparison from passing.
  bool strict = false;
};

struct Comparison {
  Gate gate = Gate::pass;
  std::string reason;
  std::vector<Difference> differences;
  std::vector<std::string> warnings;
  /// Worst first.
  std::vector<RowComparison> rows;
};

/// Throws UsageError if a filter is given and matches no row of either run.
Comparison compare(const Run& base, const Run& next, const CompareOptions& options);

/// The rows that more rounds could settle. With `earlier`, only those that are in it too: a row
/// that has sat out some rounds would no longer be looked at on the schedule of looks.h.
std::set<std::string> still_unsettled(const Comparison& comparison,
                                      const std::set<std::string>* earlier);

}  // namespace graphbench
