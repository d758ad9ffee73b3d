#include "analysis/compare/harm.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/program.h"
#include "model/trace.h"
#include "support/clock.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

using Values = std::vector<double>;

struct Harm {
  /// If false, chance may explain the harm.
  bool is_sure = false;
  double ratio = 0;
  std::string reason;
  Verdict verdict = Verdict::regressed;
};

/// A row's two sides, as the rules see them.
struct Sides {
  const RowRules& rules;
  const RowSummary& usual;
  const RowSummary& suspect;
  bool is_other_gpu = false;

  /// `factor` times `usual_ns`, or more where the policy or another machine calls for it.
  [[nodiscard]] double bar(double usual_ns, double factor) const {
    constexpr double kOtherMachine = 1.3;
    return usual_ns * std::max(rules.limit(usual_ns), factor * (is_other_gpu ? kOtherMachine : 1));
  }

  [[nodiscard]] double p_value(FailureCount before, FailureCount after) const {
    return p_fails_more(before, after) * static_cast<double>(rules.comparisons);
  }
};

FailureCount count_over(const Values& sorted, double bar) {
  return {static_cast<unsigned>(sorted.end() - std::ranges::upper_bound(sorted, bar)),
          static_cast<unsigned>(sorted.size())};
}

double share_of(FailureCount count) {
  return static_cast<double>(count.failed) / count.trials;
}

/// If the profiler gave clearly fewer records than before, returns the fraction that is left.
std::optional<double> share_left(const Records& before, const Records& after) {
  if (before.share && after.share) {
    const double left = *after.share / *before.share;
    return left < 0.9 ? std::optional(left) : std::nullopt;
  }
  // Untimed iterations leave records too, so the rate is rough.
  const double left = after.per_iteration / before.per_iteration;
  return left < 0.45 && after.count < 0.9 * before.count ? std::optional(left) : std::nullopt;
}

std::optional<Harm> find_stall(const Sides& row) {
  const Values& times = row.suspect.times;
  const double slowest = row.usual.times.back();
  const auto stalls = std::ranges::count_if(times, [&](double time) {
    return is_stall(time, slowest) && (slowest == 0 || time > row.bar(slowest, 1));
  });
  if (stalls == 0) return std::nullopt;
  return Harm{true, INFINITY,
              fmt::format("stall in {} of {}: up to {}, where up to {} is usual", stalls,
                          counted(times.size(), "sample"), duration_text(times.back()),
                          duration_text(slowest))};
}

std::optional<Harm> find_zero_time(const Sides& row) {
  const Values& times = row.suspect.times;
  if (times.front() > 0 || row.usual.times.front() == 0) return std::nullopt;
  return Harm{true, INFINITY,
              fmt::format("{} of {} took no time at all, so the work was not timed",
                          std::ranges::count(times, 0.0), counted(times.size(), "sample")),
              Verdict::failed};
}

std::optional<Harm> find_lost_records(const Sides& row) {
  if (row.rules.metric.gating != Gating::threshold) return std::nullopt;
  for (const auto& [counter, before] : row.usual.records) {
    const auto found = row.suspect.records.find(counter);
    const Records after = found != row.suspect.records.end() ? found->second : Records();
    if (const auto left = share_left(before, after)) {
      return Harm{true, INFINITY,
                  fmt::format("the profiler lost {:.0f}% of its {} records", 100 * (1 - *left),
                              counter.substr(0, counter.find('_'))),
                  Verdict::failed};
    }
  }
  return std::nullopt;
}

Harm slow_values(const Sides& row, std::string_view what, const Values& suspect, FailureCount slow,
                 double usual_ns) {
  const double mildest = suspect[slow.trials - slow.failed];
  const Unit unit = row.rules.metric.unit;
  return {false, suspect.back() / usual_ns,
          fmt::format("{} {} are {} or more, where up to {} is usual", count_text(slow), what,
                      value_text(unit, mildest), value_text(unit, usual_ns))};
}

/// Finds values that are `factor` times the usual slowest. One such value may be an accident, and
/// so may two among very many.
std::optional<Harm> find_far_values(const Sides& row, std::string_view what,
                                    Values RowSummary::*part, double factor) {
  constexpr double kLeastShare = 0.02;
  if ((row.usual.*part).empty()) return std::nullopt;
  const double top = spread_of(row.usual.*part).high;
  const FailureCount before = count_over(row.usual.*part, row.bar(top, factor));
  const FailureCount after = count_over(row.suspect.*part, row.bar(top, factor));
  if (after.failed < 2) return std::nullopt;
  Harm harm = slow_values(row, what, row.suspect.*part, after, top);
  harm.is_sure = share_of(after) > 0.5;
  const bool is_common = share_of(after) > std::max(kLeastShare, 2 * share_of(before));
  return harm.is_sure || is_common ? std::optional(harm) : std::nullopt;
}

std::optional<Harm> find_far_samples(const Sides& row) {
  // A row that the host paces may have a second mode, a little over twice as slow.
  double factor = row.rules.metric.pace == Pace::device ? 1.15 : 2.5;
  // A start's sample is a single time, not a median of iterations. Healthy starts have taken 4.5
  // times as long as usual.
  if (row.rules.metric.stage == Stage::startup) factor = 5;
  return find_far_values(row, "samples", &RowSummary::times, factor);
}

std::optional<Harm> find_slow_mode(const Sides& row) {
  const auto [bottom, middle, top] = spread_of(row.usual.times);
  // A row that is already uneven may well have a mode that the usual samples missed.
  const double level = top < 1.15 * bottom ? 0.05 : 0.01;
  const double least = row.bar(top, kClearSlowdown);
  const FailureCount after = count_over(row.suspect.times, least);
  if (row.p_value(count_over(row.usual.times, least), after) > level) return std::nullopt;
  return slow_values(row, "samples", row.suspect.times, after, top);
}

/// A change in how often each of two modes occurs moves the middle, but not both ends.
std::optional<Harm> find_both_ends(const Sides& row) {
  const Spread before = spread_of(row.usual.times);
  const Spread after = spread_of(row.suspect.times);
  if (after.low <= row.bar(before.low, kClearSlowdown) ||
      after.high <= row.bar(before.high, kClearSlowdown))
    return std::nullopt;
  const double ratio = std::min(after.low / before.low, after.high / before.high);
  return Harm{false, ratio,
              "both ends of its spread are at least " + change_text(ratio, row.rules.metric.unit)};
}

/// Finds growth of the 99th percentiles or the maxima. These vary widely, so a higher median alone
/// is not enough.
std::optional<Harm> find_growth(const Sides& row, std::string_view what, Values RowSummary::*part) {
  constexpr std::size_t kFewest = 3;
  if (std::min((row.usual.*part).size(), (row.suspect.*part).size()) < kFewest) return std::nullopt;
  // One pause of the host makes a slowest iteration, and a program's iterations are not shielded
  // from a busy host at all.
  const bool may_be_pause = part == &RowSummary::maxima || row.rules.metric.is_of_program();
  const double least_growth = may_be_pause ? kLongDelay : 0;
  const Spread before = spread_of(row.usual.*part);
  const Spread after = spread_of(row.suspect.*part);
  const bool has_grown_in_all =
      after.median > row.bar(before.median, 3) && after.low > 1.5 * before.high;
  const bool has_grown_in_most =
      after.median > row.bar(before.median, 10) && after.median > 3 * before.high;
  if (after.median - before.median < least_growth || !(has_grown_in_all || has_grown_in_most))
    return std::nullopt;
  return Harm{true, after.median / before.median,
              fmt::format("its {} is {}, where {} is usual", what, duration_text(after.median),
                          duration_text(before.median))};
}

std::optional<Harm> find_tail(const Sides& row) {
  std::optional<Harm> harm = find_growth(row, "99th percentile", &RowSummary::p99s);
  // A program that waits less often gets faster while each remaining wait gets longer. So a range
  // that is faster overall is not judged by its slowest iteration.
  const bool is_faster_range = row.rules.metric.is_program_case(kRangeCase) &&
                               row.suspect.times.back() < row.usual.times.front();
  if (!harm && !is_faster_range) harm = find_growth(row, "slowest iteration", &RowSummary::maxima);
  return harm;
}

std::optional<Harm> find_far_tail(const Sides& row) {
  if (auto harm = find_far_values(row, "99th percentiles", &RowSummary::p99s, 10)) return harm;
  const Values& maxima = row.suspect.maxima;
  if (row.usual.maxima.empty() || maxima.empty() ||
      !is_stall(maxima.back(), row.usual.maxima.back()))
    return std::nullopt;
  return Harm{false, INFINITY, "an iteration stalled for " + duration_text(maxima.back())};
}

/// If two rules give the same gate, the earlier one supplies the reason.
constexpr std::array<std::pair<Rule, std::optional<Harm> (*)(const Sides&)>, 8> kHarms = {{
    {Rule::stall, find_stall},
    {Rule::zero_time, find_zero_time},
    {Rule::lost_records, find_lost_records},
    {Rule::far_samples, find_far_samples},
    {Rule::slow_mode, find_slow_mode},
    {Rule::both_ends, find_both_ends},
    {Rule::tail, find_tail},
    {Rule::far_tail, find_far_tail},
}};

std::optional<Judgement> find_worst_harm(const Sides& row, const OtherCauses& others,
                                         bool judges_spread) {
  const Metric& metric = row.rules.metric;
  const bool judges_times = metric.gating != Gating::none && metric.unit == Unit::time;
  std::optional<Judgement> worst;
  for (const auto& [rule, find] : kHarms) {
    const bool applies = is_statistical(rule) ? judges_spread : judges_times;
    const std::optional<Harm> harm = applies ? find(row) : std::nullopt;
    if (!harm) continue;
    const auto other = others.explaining(metric.pace, harm->ratio,
                                         row.rules.limit(spread_of(row.usual.times).median));
    Judgement found{harm->verdict, Gate::fail, harm->reason, rule};
    if (other || !harm->is_sure) {
      found = {Verdict::inconclusive, Gate::cannot_judge,
               harm->reason + ", but " + other.value_or("chance may explain it"), rule};
    }
    if (row.rules.relaxed(found).gate < worst.value_or(Judgement()).gate) worst = found;
  }
  return worst;
}

}  // namespace

bool is_stall(double time_ns, double usual_ns) {
  return time_ns > 10 * usual_ns && time_ns - usual_ns > kSecond;
}

GpuUsers::GpuUsers(const Run& run) {
  for (const char* suffix : {"", kAtEndSuffix}) {
    // Pooled runs list all their values.
    const std::string list = run.fact(std::string(kOtherProcessesKey) + suffix);
    const bool was_one_alone = list.find("none") != std::string::npos;
    for (const std::string& each : split(list, ',')) {
      if (each.find("pid") == std::string::npos) continue;
      was_ever_shared = true;
      if (!was_one_alone) lasting.emplace(trimmed(each));
    }
  }
}

bool may_sharing_explain(const Metric& metric, bool have_users_changed, bool is_shared_now) {
  return have_users_changed && (is_shared_now || metric.stage == Stage::startup);
}

bool may_sharing_explain(const Metric& metric, const GpuUsers& base, const GpuUsers& next) {
  return may_sharing_explain(metric, base.lasting != next.lasting, !next.lasting.empty());
}

void OtherCauses::add_control(std::optional<double> before, std::optional<double> after) {
  if (before && after) control = std::max(control.value_or(0), std::exp(*after - *before));
}

std::optional<std::string> OtherCauses::explaining(Pace pace, double ratio, double limit) const {
  if (is_gpu_shared && pace != Pace::memory) return "other processes on the GPU may explain it";
  if (is_other_gpu && ratio <= kOtherGpuRatio) return "another GPU may explain it";
  if (is_other_timing && pace == Pace::host && ratio <= kOtherTimingRatio)
    return "only one run's workers took turns, which may explain it";
  // Driver calls suffer more from a busy host than the control does, hence the square.
  if (!control || *control <= 1 || pace != Pace::host || ratio > limit * (*control * *control))
    return std::nullopt;
  return fmt::format("a slower host may explain it (the control is {})", change_text(*control));
}

std::optional<Judgement> find_certain_harm(const RowRules& rules, const RowSummary& usual,
                                           const RowSummary& suspect) {
  return find_worst_harm({rules, usual, suspect}, {}, /*judges_spread=*/false);
}

std::optional<Judgement> find_harm(const RowRules& rules, const RowSummary& usual,
                                   const RowSummary& suspect, const OtherCauses& others) {
  return find_worst_harm({rules, usual, suspect, others.is_other_gpu}, others,
                         rules.metric.gating == Gating::threshold && usual.times.front() > 0 &&
                             suspect.times.size() >= 2);
}

std::optional<Judgement> find_occasional(const RowRules& rules, const RowSummary& usual,
                                         const RowSummary& suspect) {
  const Judgement found{Verdict::inconclusive, Gate::cannot_judge,
                        "most runs of the program had it, and under half of these",
                        Rule::occasional};
  if (!suspect.is_optional || rules.metric.is_optional() ||
      2 * suspect.times.size() >= usual.times.size() || rules.relaxed(found).gate == Gate::pass)
    return std::nullopt;
  return found;
}

std::string count_text(FailureCount count) {
  return fmt::format("{} of {}", count.failed, count.trials);
}

}  // namespace graphbench
