#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/recording/recording.h"

namespace graphbench {

/// What removing one feature did to one row.
struct Effect {
  /// A feature's name, or kAllFeatures.
  std::string feature;
  /// The row's median without the feature.
  double without_ns = 0;
  /// With two set-ups, the ratio of b to a without the feature.
  double ratio = 1;
  /// Whether the effect is beyond noise, and large enough to matter.
  bool is_finding = false;
};

/// One case in one profiler state, for the whole graph.
struct ExplainedRow {
  /// Such as "LaunchCall".
  std::string which;
  std::string state;
  /// The median, which is b's if there are two set-ups. Nothing if no sample was measured.
  std::optional<double> whole_ns;
  /// With two set-ups: b over a, and whether that is a regression.
  double ratio = 1;
  bool has_regressed = false;
  /// If it failed in every round: the features without which it never did.
  std::vector<std::string> failure_needs;
  std::vector<Effect> effects;
};

struct Explanation {
  bool has_two_sides = false;
  /// Whether some row had the rounds that a finding needs.
  bool has_enough_rounds = false;
  std::vector<ExplainedRow> rows;

  struct Finding {
    const ExplainedRow* row;
    const Effect* effect;
    /// The feature's share of the row's time, or of its regression.
    double share;
  };
  /// The greatest share first.
  [[nodiscard]] std::vector<Finding> findings() const;
};

/// What the features cost. The run has the rows of `explain`.
Explanation explain_costs(const Run& run);

/// Which features the regressions of `comparison` need.
Explanation explain_regressions(const Run& base, const Run& next, const Comparison& comparison);

struct ExplainedGraph {
  std::string name;
  const Recording& recording;
  const Recording::Graph& graph;
};

std::string explanation_text(const Explanation& explanation, const ExplainedGraph& subject);
std::string explanation_json(const Explanation& explanation, const ExplainedGraph& subject);

}  // namespace graphbench
