#pragma once

#include "analysis/compare/harm.h"
#include "analysis/compare/shift.h"

/// The steps of a comparison: outcomes.cpp, times.cpp, confirmation.cpp and warnings.cpp.
namespace graphbench {

/// One benchmark in one run. Where the run lacks it, the series has no samples.
struct Side {
  const Series& series;
  RowSummary summary = summarize_row(series);
};

/// What failures, skips and absence say about a row, if anything. Times play no part.
std::optional<Judgement> judge_outcomes(const RowRules& rules, const Side& base, const Side& next,
                                        const Run& new_run);

/// What all the rows of a comparison share.
struct Circumstances {
  Design design;
  OtherCauses others;
  /// See ControlCheck.
  bool follows_controls = true;
  // How many rows are tested, without and with a profiler. The bar for significance rises with
  // that.
  std::size_t unprofiled_rows = 0;
  std::size_t profiled_rows = 0;
  /// The rows that a program's user feels are counted separately, so that the rows of its many
  /// graphs do not weaken their tests.
  std::size_t felt_rows = 0;
  /// See RowRules.
  std::size_t comparisons = 1;
};

/// Counts the row in `circumstances`, if its times will be tested.
void count_tested_row(const Metric& metric, const Series& base, const Series& next,
                      Circumstances& circumstances);

/// Fills in `row` for a benchmark that has times in both runs.
void judge_times(const RowRules& rules, const Side& base, const Side& next,
                 const Circumstances& circumstances, RowComparison& row);

/// Like judge_times(), but if the new run was free to add rounds, a statistical failure must recur
/// in the added rounds.
void judge_and_confirm_times(const RowRules& rules, const Side& base, const Side& next,
                             const Circumstances& circumstances, RowComparison& row);

/// What a reader should know before trusting the comparison of these rows. None of it changes a
/// verdict.
std::vector<std::string> comparison_warnings(const Run& base, const Run& next,
                                             const std::vector<RowComparison>& rows,
                                             const Policy& policy, const OtherCauses& others);

}  // namespace graphbench
