#pragma once

#include "analysis/compare/judging.h"
#include "analysis/compare/step_match.h"

namespace graphbench {

/// The rules by which a program's rows differ from the suite's.
class ProgramRules {
 public:
  ProgramRules(const Run& base, const Run& next, const NameFilter& filter);

  /// Whether the policy gives the row a ceiling, which takes the place of the base's value.
  static bool needs_no_base(const RowRules& rules);
  /// Judges a row that has values in both runs. Returns nothing if they are times that the usual
  /// test should judge.
  std::optional<Judgement> judge_values(const RowRules& rules, const Series& base,
                                        const Series& next, RowComparison& row) const;
  /// Judges a row that only the base has. Returns nothing if its absence should fail as usual.
  [[nodiscard]] std::optional<Judgement> judge_absence(const Metric& metric) const;

 private:
  struct State {
    StepMatch steps;
    /// The time of the steps is among the rows that are compared.
    bool judges_steps = false;
  };

  /// Whether the time of the steps and the count of eager launches are judged, so that a graph's
  /// row is not needed.
  [[nodiscard]] bool has_better_rows(const Metric& metric) const;

  std::map<std::string, State> states_;
  /// The filter with which the new run was made.
  NameFilter own_filter_;
  bool is_ready_unlike_;
  /// Whether the filter of the new run chooses any time that is gated, beside Total.
  bool has_chosen_times_ = false;
  bool judges_eager_launches_ = false;
  bool is_gpu_shared_ = false;
};

}  // namespace graphbench
