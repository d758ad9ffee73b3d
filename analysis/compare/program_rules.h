#pragma once

#include "analysis/compare/judging.h"
#include "analysis/compare/step_match.h"

namespace graphbench {

/// The rules by which a program's rows differ from the suite's.
class ProgramRules {
 public:
  ProgramRules(const Run& base, const Run& next, const NameFilter& filter);

  /// For a row that has values in both runs. Nothing if they are times that can be tested.
  std::optional<Judgement> judge_values(const RowRules& rules, const Series& base,
                                        const Series& next, RowComparison& row) const;
  /// For a row that only the base has. Nothing if that is a failure.
  [[nodiscard]] std::optional<Judgement> judge_absence(const Metric& metric) const;

 private:
  struct State {
    StepMatch steps;
    /// The time of the steps is among the rows that are compared.
    bool judges_steps = false;
  };

  /// Whether a row of graphs can be left to the time of the steps and their counts.
  [[nodiscard]] bool has_better_rows(const Metric& metric) const;

  std::map<std::string, State> states_;
  /// That with which the new run was made.
  NameFilter own_filter_;
  bool is_ready_unlike_;
  bool judges_eager_launches_ = false;
  bool is_gpu_shared_ = false;
};

}  // namespace graphbench
