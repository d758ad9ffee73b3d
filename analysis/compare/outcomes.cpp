#include <fmt/format.h>

#include "analysis/compare/judging.h"
#include "analysis/statistics/estimates.h"

namespace graphbench {
namespace {

// Not corrected for the number of rows: few rows fail in both runs, and they fail together.
constexpr double kFailureRateLevel = 0.025;

FailureCount failures_of(const Series& series) {
  const auto failed = static_cast<unsigned>(series.count(Outcome::failed));
  return {failed, failed + static_cast<unsigned>(series.count(Outcome::measured))};
}

std::string rate_text(FailureCount failures) {
  return fmt::format("{} of {}", failures.failed, failures.trials);
}

Judgement judge_failures(const std::string& name, const SeriesPair& pair, const Policy& policy) {
  const FailureCount before = failures_of(pair.base);
  const FailureCount after = failures_of(pair.next);
  const std::string message = pair.next.first_message(Outcome::failed);
  if (const auto reason = policy.known_failure(name)) {
    return {
        Verdict::skipped, Gate::pass,
        fmt::format("known failure ({}) in {} samples: {}", *reason, rate_text(after), message)};
  }
  if (before.failed == 0) {
    return {Verdict::failed, Gate::fail,
            fmt::format("new failure in {} samples: {}", rate_text(after), message)};
  }
  const std::string rates = fmt::format("{} samples, against {} in the base: {}", rate_text(after),
                                        rate_text(before), message);
  const bool lost_its_times = after.failed == after.trials && before.failed < before.trials;
  if (lost_its_times || p_fails_more(before, after) <= kFailureRateLevel) {
    return {Verdict::failed, Gate::fail, "fails more often, in " + rates};
  }
  return {Verdict::unchanged, Gate::pass, "still fails, in " + rates};
}

}  // namespace

std::optional<Judgement> judge_outcomes(const std::string& name, const SeriesPair& pair,
                                        const Policy& policy) {
  const FailureCount before = failures_of(pair.base);
  const FailureCount after = failures_of(pair.next);
  if (after.failed > 0) return judge_failures(name, pair, policy);

  if (after.trials == 0) {
    const std::string state = pair.next.samples.empty()
                                  ? "absent from the new run"
                                  : "skipped: " + pair.next.first_message(Outcome::skipped);
    if (before.trials == 0) return Judgement{Verdict::skipped, Gate::pass, state};
    return Judgement{Verdict::missing, Gate::fail, "ran in the base, but is " + state};
  }
  if (before.trials == 0) return Judgement{Verdict::added, Gate::pass, "not measured in the base"};
  if (before.failed == 0) return std::nullopt;
  return Judgement{Verdict::fixed, Gate::pass,
                   fmt::format("failed in {} samples of the base, and in {} now", rate_text(before),
                               rate_text(after))};
}

}  // namespace graphbench
