#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/compare/rules.h"
#include "model/metric.h"

namespace graphbench {

/// Worst first.
enum class Verdict {
  failed,
  regressed,
  missing,
  inconclusive,
  fixed,
  improved,
  added,
  skipped,
  unchanged
};

inline std::string_view verdict_name(Verdict verdict) {
  constexpr std::array<std::string_view, 9> kNames = {"failed",       "regressed", "missing",
                                                      "inconclusive", "fixed",     "improved",
                                                      "new",          "skipped",   "unchanged"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

/// What a row, or a whole comparison, means for the exit status. Worst first.
enum class Gate { fail, cannot_judge, pass };

inline std::string_view gate_name(Gate gate) {
  constexpr std::array<std::string_view, 3> kNames = {"fail", "cannot_judge", "pass"};
  return kNames.at(static_cast<std::size_t>(gate));
}

inline std::string_view gate_headline(Gate gate) {
  if (gate == Gate::cannot_judge) return "CANNOT JUDGE";
  return gate == Gate::fail ? "FAIL" : "PASS";
}

struct Judgement {
  Verdict verdict = Verdict::unchanged;
  Gate gate = Gate::pass;
  std::string reason;
  /// The rule that keeps the row from passing, or that would have but for the policy or noise.
  Rule rule = Rule::none;

  /// The reason, and the rule's name if the row does not pass.
  [[nodiscard]] std::string text() const {
    return gate == Gate::pass ? reason : with_rule(reason, rule);
  }
};

struct RowComparison {
  std::string name;
  /// The new run's metric if it has the row, and otherwise the base's.
  Metric metric;
  Judgement judgement;
  /// Medians of the measured samples.
  std::optional<double> base_ns;
  std::optional<double> new_ns;
  /// New over base, with its 95% interval.
  std::optional<double> ratio;
  std::optional<std::array<double, 2>> interval;
  /// The part of the ratio that the row's controls explain. The verdict is on the rest.
  std::optional<double> host_ratio;
  /// The ratio that would have been caught nine times in ten.
  std::optional<double> detectable;
  /// Whether the row's values were compared with the base's, or the row is judged only by whether
  /// it ran.
  bool is_judged = false;
  /// Only noise or too few samples keep the row from a verdict.
  bool is_unsettled = false;
  /// The row is unsettled but seems to be over its threshold, or it is an ungated count that has
  /// risen.
  bool looks_slower = false;
  /// For an unsettled row, the number of rounds to try. It is empty if more rounds would not help.
  std::optional<int> rounds_to_settle;
  /// It fails by a statistical rule, and has yet to be measured again.
  bool is_unconfirmed = false;
  /// It is a count that rose in the longer loop before the steps, and not in the steps.
  bool is_of_earlier_loop = false;
  /// Whether some samples of the new run failed, even if the base's did too.
  bool has_failures = false;
};

}  // namespace graphbench
