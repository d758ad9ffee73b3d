#include <fmt/format.h>

#include "analysis/compare/judging.h"

namespace graphbench {
namespace {

Judgement judge_failures(const RowRules& rules, const Failures& before, const Failures& after) {
  if (const std::optional<Judgement> worse = find_worse_failures(rules, before, after))
    return *worse;
  if (const auto reason = rules.policy.known_failure(rules.name)) {
    return {Verdict::skipped, Gate::pass,
            fmt::format("known failure ({}) in {} samples: {}", *reason, count_text(after.count),
                        after.message)};
  }
  return {Verdict::unchanged, Gate::pass,
          fmt::format("still fails, in {} samples, against {} in the base: {}",
                      count_text(after.count), count_text(before.count), after.message)};
}

}  // namespace

std::optional<Judgement> judge_outcomes(const RowRules& rules, const Side& base, const Side& next,
                                        const Run& new_run) {
  const FailureCount before = base.summary.failures.count;
  const FailureCount after = next.summary.failures.count;
  if (after.failed > 0) return judge_failures(rules, base.summary.failures, next.summary.failures);

  if (after.trials == 0) {
    const bool is_absent = next.series.samples.empty();
    if (is_absent && new_run.cannot_have(rules.metric))
      return Judgement{Verdict::skipped, Gate::pass, "ab and sweep leave it out"};
    const std::string state = is_absent ? "absent from the new run"
                                        : "skipped: " + next.series.first_message(Outcome::skipped);
    if (before.trials == 0 || rules.metric.is_optional())
      return Judgement{Verdict::skipped, Gate::pass, state};
    if (is_absent && !new_run.is_complete())
      return Judgement{Verdict::inconclusive, Gate::cannot_judge, "the new run ended before it"};
    return Judgement{Verdict::missing, Gate::fail, "ran in the base, but is " + state};
  }
  if (before.trials == 0) return Judgement{Verdict::added, Gate::pass, "not measured in the base"};
  if (next.series.metric.is_optional() && !rules.metric.is_optional() &&
      2 * after.trials < before.trials) {
    return Judgement{Verdict::inconclusive, Gate::cannot_judge,
                     "most runs of the base had it, and under half of the new ones"};
  }
  if (before.failed == 0) return std::nullopt;
  return Judgement{Verdict::fixed, Gate::pass,
                   fmt::format("failed in {} samples of the base, and in {} now",
                               count_text(before), count_text(after))};
}

}  // namespace graphbench
