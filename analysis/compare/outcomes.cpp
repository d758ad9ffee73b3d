#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare/judging.h"

namespace graphbench {
namespace {

// These significance levels are not corrected for the number of rows, because few rows fail in both
// runs and those fail together.
constexpr double kSureLevel = 0.025;
constexpr double kSuspectLevel = 0.1;

/// A user's program may fail now and then whatever the driver, so one failure proves nothing. For a
/// program, a new cause therefore gives `cannot_judge` and not `fail`.
std::optional<Judgement> find_new_cause(const RowRules& rules, const Failures& before,
                                        const Failures& after) {
  const auto added = std::ranges::find_if(
      after.causes, [&](const auto& cause) { return !before.causes.contains(cause.first); });
  if (added == after.causes.end() ||
      (before.count.failed == 0 && rules.policy.known_failure(rules.name)))
    return std::nullopt;
  if (rules.metric.is_of_program()) {
    return Judgement{
        Verdict::inconclusive, Gate::cannot_judge,
        fmt::format("fails in a way that is new, or rare, in {} runs against {} before: {}",
                    count_text(after.count), count_text(before.count), added->second),
        Rule::new_failure};
  }
  return Judgement{
      Verdict::failed, Gate::fail,
      before.count.failed == 0
          ? fmt::format("new failure in {} samples: {}", count_text(after.count), after.message)
          : fmt::format("fails in a new way: {}; before: {}", added->second, before.message),
      Rule::new_failure};
}

std::optional<Judgement> find_higher_rate(const RowRules& rules, const Failures& before,
                                          const Failures& after, std::size_t tries) {
  constexpr unsigned kEnoughToAlwaysFail = 3;
  const bool is_of_program = rules.metric.is_of_program();
  // A suite row that never failed before is left to find_new_cause().
  if (rules.policy.known_failure(rules.name) || (!is_of_program && before.count.failed == 0))
    return std::nullopt;
  const double p_value =
      p_fails_more(before.count, after.count) * static_cast<double>(tries * rules.comparisons);
  const bool had_times = is_of_program
                             ? before.count.failed == 0 && after.count.trials >= kEnoughToAlwaysFail
                             : before.count.failed < before.count.trials;
  // A program that already fails could give a false alarm in each profiler state, so its level is
  // stricter.
  const double level = is_of_program && !before.causes.empty() ? kSureLevel / 5 : kSureLevel;
  const std::string rates =
      fmt::format("more often, in {} {} against {} before: {}", count_text(after.count),
                  is_of_program ? "runs" : "samples", count_text(before.count), after.message);
  if (p_value <= level || (had_times && after.count.failed == after.count.trials))
    return Judgement{Verdict::failed, Gate::fail, "fails " + rates, Rule::more_failures};
  if (p_value > kSuspectLevel) return std::nullopt;
  return Judgement{Verdict::inconclusive, Gate::cannot_judge, "may fail " + rates,
                   Rule::more_failures};
}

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

std::optional<Judgement> find_worse_failures(const RowRules& rules, const Failures& before,
                                             const Failures& after, std::size_t tries) {
  if (after.count.failed == 0) return std::nullopt;
  std::optional<Judgement> worst;
  for (const auto& found :
       {find_new_cause(rules, before, after), find_higher_rate(rules, before, after, tries)}) {
    if (found && (!worst || rules.relaxed(*found).gate < worst->gate))
      worst = rules.relaxed(*found);
  }
  return worst;
}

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
      return Judgement{Verdict::inconclusive, Gate::cannot_judge, "the new run ended before it",
                       Rule::few_samples};
    return Judgement{Verdict::missing, Gate::fail, "ran in the base, but is " + state,
                     Rule::missing};
  }
  if (before.trials == 0) return Judgement{Verdict::added, Gate::pass, "not measured in the base"};
  if (auto occasional = find_occasional(rules, base.summary, next.summary)) return occasional;
  if (before.failed == 0) return std::nullopt;
  return Judgement{Verdict::fixed, Gate::pass,
                   fmt::format("failed in {} samples of the base, and in {} now",
                               count_text(before), count_text(after))};
}

}  // namespace graphbench
