#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/judging.h"
#include "analysis/compare/looks.h"
#include "analysis/compare/rules.h"
#include "analysis/statistics/estimates.h"
#include "support/descriptive.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

// The chance of any false "significant" in each family of rows. Profiler rows have a budget of
// their own, so that they take no power from the rest.
constexpr double kUnprofiledLevel = 0.01;
constexpr double kProfiledLevel = 0.005;
constexpr double kIntervalTail = 0.025;
constexpr double kMostRounds = 1000;

struct TestedRow {
  const TimedRow* row;
  Shift shift;
};

struct Significance {
  bool is_slower = false;
  bool is_faster = false;
  /// The p-value that a row needs if it is the only one to change.
  double row_level = 0;
};

std::string percent_text(double ratio) {
  return fmt::format("{:g}%", std::round(1000 * (ratio - 1)) / 10);
}

std::optional<Judgement> find_stall(const std::vector<double>& base,
                                    const std::vector<double>& next) {
  const double usual = std::ranges::max(base);
  const auto stalls =
      std::ranges::count_if(next, [&](double time) { return is_stall(time, usual); });
  if (stalls == 0) return std::nullopt;
  return Judgement{Verdict::regressed, Gate::fail,
                   fmt::format("stall in {} of {}: up to {}, against at most {} in the base",
                               stalls, counted(next.size(), "sample"),
                               duration_text(std::ranges::max(next)), duration_text(usual))};
}

/// Errors shrink with the root of the sample count. This many rounds would bring the interval under
/// the limit, or the slowdown to significance, if the estimate held.
int rounds_to_settle(const TestedRow& tested, double limit, double row_level) {
  const Shift& shift = tested.shift;
  const double bar = std::log(limit);
  const bool is_over = shift.estimate > bar;
  const double wanted_error =
      is_over ? shift.estimate / critical_value(row_level, shift.degrees_of_freedom)
              : (bar - shift.estimate) / critical_value(kIntervalTail, shift.degrees_of_freedom);
  const auto rounds = static_cast<double>(std::min(tested.row->pair.base.count(Outcome::measured),
                                                   tested.row->pair.next.count(Outcome::measured)));
  const double needed = std::ceil(rounds * std::pow(shift.standard_error / wanted_error, 2));
  return static_cast<int>(std::max(rounds + 1, std::fmin(needed, kMostRounds)));
}

void judge_tested(const TestedRow& tested, const Significance& significance, const Policy& policy,
                  const Circumstances& circumstances) {
  RowComparison& result = *tested.row->result;
  const Metric& metric = result.metric;
  const double limit = policy.ratio_limit(result.name, metric, *result.base_ns);
  const double ratio = *result.ratio;

  if (significance.is_slower && ratio > limit) {
    const std::string finding = fmt::format("{}, over the threshold of {}",
                                            change_text(ratio, metric.unit), percent_text(limit));
    const auto other_cause = find_other_cause(
        metric.pace, ratio, limit, circumstances.is_other_gpu,
        circumstances.is_interleaved ? std::nullopt : control_ratio(tested.row->pair));
    result.judgement = other_cause ? Judgement{Verdict::inconclusive, Gate::cannot_judge,
                                               finding + ", but " + *other_cause}
                                   : Judgement{Verdict::regressed, Gate::fail, finding};
  } else if (significance.is_faster && ratio < 1 / limit) {
    result.judgement = {Verdict::improved, Gate::pass, change_text(ratio, metric.unit)};
  } else if (result.interval->back() <= limit) {
    result.judgement = {Verdict::unchanged, Gate::pass,
                        "no worse than the threshold of " + percent_text(limit)};
  } else {
    const int rounds = rounds_to_settle(tested, limit, significance.row_level);
    result.rounds_to_settle = rounds;
    result.judgement = {
        Verdict::inconclusive, Gate::pass,
        fmt::format("too noisy to rule out {}; {} {} rounds would settle it", percent_text(limit),
                    rounds < kMostRounds ? "about" : "at least", rounds)};
  }
}

void judge_family(const std::vector<TestedRow>& family, double level, const Policy& policy,
                  const Circumstances& circumstances) {
  std::vector<double> slower;
  std::vector<double> faster;
  for (const TestedRow& tested : family) {
    const double penalty =
        look_penalty(circumstances.first_look, tested.row->pair.next.samples.size());
    const double p_value = tested.shift.p_slower();
    slower.push_back(penalty * p_value);
    faster.push_back(penalty * (1 - p_value));
  }
  slower = holm_adjusted(slower);
  faster = holm_adjusted(faster);
  for (std::size_t i = 0; i < family.size(); ++i) {
    judge_tested(
        family[i],
        {slower[i] <= level, faster[i] <= level, level / static_cast<double>(family.size())},
        policy, circumstances);
  }
}

/// Fills in the ratio, and the judgement if that needs no test. Otherwise returns the shift to
/// test.
std::optional<Shift> estimate(const TimedRow& row) {
  RowComparison& result = *row.result;
  const std::vector<double> base = row.pair.base.real_times();
  const std::vector<double> next = row.pair.next.real_times();
  const std::size_t fewest = std::min(base.size(), next.size());
  std::optional<Shift> shift;
  if (fewest >= 2) {
    shift = estimate_shift(base, next);
    const double margin =
        shift->standard_error * critical_value(kIntervalTail, shift->degrees_of_freedom);
    result.ratio = std::exp(shift->estimate);
    result.interval = {std::exp(shift->estimate - margin), std::exp(shift->estimate + margin)};
  } else if (*result.base_ns > 0) {
    result.ratio = *result.new_ns / *result.base_ns;
  }

  if (result.metric.gating == Gating::none) {
    result.judgement = {Verdict::unchanged, Gate::pass, "times under this tool are not judged"};
  } else if (const auto stall = find_stall(base, next)) {
    result.judgement = *stall;
  } else if (result.metric.gating == Gating::stalls) {
    result.judgement = {Verdict::unchanged, Gate::pass,
                        "no stall, which is all that its times are judged by"};
  } else if (fewest < kFewestSamples) {
    result.rounds_to_settle = static_cast<int>(kFewestSamples);
    result.judgement = {Verdict::inconclusive, Gate::cannot_judge,
                        fmt::format("too few samples: {} and {}, where {} a side are needed",
                                    base.size(), next.size(), kFewestSamples)};
  } else {
    return shift;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> control_ratio(const SeriesPair& pair) {
  const std::vector<double> base = pair.base.counter(kControlCounter);
  const std::vector<double> next = pair.next.counter(kControlCounter);
  if (base.empty() || next.empty() || median(base) <= 0) return std::nullopt;
  return median(next) / median(base);
}

void judge_times(const std::vector<TimedRow>& rows, const Policy& policy,
                 const Circumstances& circumstances) {
  std::vector<TestedRow> unprofiled;
  std::vector<TestedRow> profiled;
  for (const TimedRow& row : rows) {
    const std::optional<Shift> shift = estimate(row);
    if (!shift) continue;
    const std::string_view state = row.result->metric.profiler;
    (state.empty() || state == kNoProfiler ? unprofiled : profiled).push_back({&row, *shift});
  }
  judge_family(unprofiled, kUnprofiledLevel, policy, circumstances);
  judge_family(profiled, kProfiledLevel, policy, circumstances);
}

}  // namespace graphbench
