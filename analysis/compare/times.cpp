#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/judging.h"
#include "analysis/compare/sensitivity.h"
#include "analysis/statistics/host_share.h"
#include "model/program.h"
#include "support/descriptive.h"
#include "support/display.h"

namespace graphbench {
namespace {

// The chance of any false "significant" in each family of rows. Profiler rows have a budget of
// their own, so that they take no power from the rest.
constexpr double kUnprofiledLevel = 0.007;
constexpr double kProfiledLevel = 0.003;
constexpr double kIntervalTail = 0.025;
constexpr double kMostRounds = 1000;

bool is_profiled(const Metric& metric) {
  return !metric.profiler.empty() && metric.profiler != kNoProfiler;
}

double level_of_row(const Metric& metric, const Circumstances& circumstances) {
  if (is_profiled(metric)) return kProfiledLevel / static_cast<double>(circumstances.profiled_rows);
  const double level = circumstances.felt_rows > 0 ? kUnprofiledLevel / 2 : kUnprofiledLevel;
  return level / static_cast<double>(is_felt_by_user(metric) ? circumstances.felt_rows
                                                             : circumstances.unprofiled_rows);
}

OtherCauses other_causes(const Side& base, const Side& next, const Circumstances& circumstances) {
  OtherCauses others = circumstances.others;
  others.is_other_timing = base.summary.took_turns != next.summary.took_turns;
  return others;
}

/// Tests a row that has enough samples.
class RowTest {
 public:
  RowTest(const RowRules& rules, const Side& base, const Side& next,
          const Circumstances& circumstances, RowComparison& row)
      : base_(base),
        next_(next),
        circumstances_(circumstances),
        row_(row),
        limit_(rules.limit(*row.base_ns)),
        tail_(level_of_row(row.metric, circumstances) / static_cast<double>(rules.comparisons)) {}

  /// `plain` is the shift as measured, and `judged` that less the host's share.
  Judgement judge(const Shift& plain, const Shift& judged) {
    const double bar = std::log(limit_);
    // Where the test is weak, the harm rules still stop a pass. They go by the ends of the spread,
    // which are less certain than its middle.
    const double chance = kNineInTen * judged.standard_error();
    row_.detectable = std::exp(std::min(std::max(bar, judged.margin(tail_)) + chance,
                                        std::max(bar, std::log(kClearSlowdown)) + 2 * chance));
    const Slower is_slower = judged.is_slower(bar, tail_);
    if (row_.host_ratio && !circumstances_.follows_controls &&
        is_slower != plain.is_slower(bar, tail_)) {
      return {Verdict::inconclusive, Gate::cannot_judge,
              finding() + ", but most rows did not follow the controls, so that may be wrong"};
    }
    if (is_slower == Slower::yes) return judge_slowdown(std::exp(judged.estimate()));
    if (is_slower == Slower::maybe) {
      ask_for_more_rounds();
      return {Verdict::inconclusive, Gate::cannot_judge,
              finding() + ", and in nearly every round, but unevenly"};
    }
    if (judged.estimate() < -bar && judged.estimate() < -judged.margin(tail_))
      return {Verdict::improved, Gate::pass, finding()};

    const std::string reach = fmt::format("would catch {}", percent_text(*row_.detectable));
    if (const std::optional<std::string> far = lone_far_sample()) {
      ask_for_more_rounds();
      return {Verdict::inconclusive, Gate::pass, *far + "; " + reach};
    }
    if (judged.estimate() + judged.margin(kIntervalTail) > bar) return judge_noise(judged, reach);
    return {Verdict::unchanged, Gate::pass,
            fmt::format("{}no worse than the threshold of {}; {}", host_note(", so "),
                        percent_text(limit_), reach)};
  }

 private:
  void ask_for_more_rounds() {
    row_.is_unsettled = row_.looks_slower = true;
    row_.rounds_to_settle = static_cast<int>(2 * next_.series.samples.size());
  }

  [[nodiscard]] std::string finding() const {
    if (*row_.base_ns == 0)
      return "up from nothing to " + value_text(row_.metric.unit, *row_.new_ns);
    std::string text = change_text(*row_.ratio, row_.metric.unit);
    if (row_.host_ratio && std::abs(*row_.host_ratio - 1) >= 0.01)
      text += fmt::format(" where the host alone would make it {}", change_text(*row_.host_ratio));
    return text;
  }

  /// For a row that is judged to be under its limit. Its ratio as measured may still be over it.
  [[nodiscard]] std::string host_note(const std::string& joint) const {
    return row_.ratio > limit_ ? finding() + joint : "";
  }

  [[nodiscard]] Judgement judge_slowdown(double ratio) const {
    const std::string text =
        fmt::format("{}, over the threshold of {}", finding(), percent_text(limit_));
    OtherCauses others = other_causes(base_, next_, circumstances_);
    if (row_.host_ratio) others.control.reset();  // the row's own controls have had their say
    if (const auto other = others.explaining(row_.metric.pace, ratio, limit_))
      return {Verdict::inconclusive, Gate::cannot_judge, text + ", but " + *other};
    return {Verdict::regressed, Gate::fail, text};
  }

  /// Trimming hides it, and it is too little to count as harm.
  [[nodiscard]] std::optional<std::string> lone_far_sample() const {
    constexpr double kFar = 10;
    const double ratio = next_.summary.times.back() / base_.summary.times.back();
    if (!std::isfinite(ratio) || ratio <= std::max(kFar, limit_)) return std::nullopt;
    return fmt::format(
        "one sample is {} as the base's slowest; more rounds would show if that recurs",
        short_number(ratio) + " times as large");
  }

  /// The rounds would bring the interval under the limit, or the slowdown to significance, if the
  /// estimate held.
  Judgement judge_noise(const Shift& shift, const std::string& reach) {
    const double room = std::log(limit_) - shift.estimate();
    const std::optional<double> rounds = room < 0 ? shift.rounds_for_margin(shift.estimate(), tail_)
                                                  : shift.rounds_for_margin(room, kIntervalTail);
    row_.is_unsettled = true;
    row_.looks_slower = room < 0;
    std::string remedy = "runs drift by that much, so only ab can settle it";
    if (rounds) {
      row_.rounds_to_settle = static_cast<int>(std::min(*rounds, kMostRounds));
      remedy = fmt::format("{} {} rounds would settle it",
                           *rounds < kMostRounds ? "about" : "at least", *row_.rounds_to_settle);
    } else if (shift.gains_from_rounds()) {
      row_.rounds_to_settle = static_cast<int>(2 * next_.series.samples.size());
      remedy = "more rounds would narrow that";
    }
    return {
        Verdict::inconclusive, Gate::pass,
        fmt::format("{}too noisy to rule out {}; {}; {}", row_.looks_slower ? "" : host_note("; "),
                    percent_text(limit_), reach, remedy)};
  }

  const Side& base_;
  const Side& next_;
  const Circumstances& circumstances_;
  RowComparison& row_;
  double limit_;
  double tail_;
};

/// Nothing if the row's times are to be tested.
std::optional<Judgement> judge_untested(const RowRules& rules, const RowSummary& base,
                                        const RowSummary& next, RowComparison& row) {
  if (row.metric.gating == Gating::none)
    return Judgement{Verdict::skipped, Gate::pass,
                     row.metric.is_judged_by_survival() ? "times under this tool are not judged"
                                                        : "it is shown, and not judged"};
  if (std::optional<Judgement> harm = find_certain_harm(rules, base, next)) return harm;
  if (row.metric.gating == Gating::stalls)
    return Judgement{Verdict::unchanged, Gate::pass,
                     "no stall, which is all that its times are judged by"};
  if (row.metric.unit == Unit::time && *row.base_ns == 0 && *row.new_ns > 0)
    return Judgement{Verdict::inconclusive, Gate::cannot_judge,
                     "the base took no time at all, so its work was not timed"};
  if (std::min(base.times.size(), next.times.size()) >= kFewestSamples) return std::nullopt;
  row.is_unsettled = true;
  row.rounds_to_settle = static_cast<int>(kFewestSamples);
  return Judgement{Verdict::inconclusive, Gate::cannot_judge,
                   fmt::format("too few samples: {} and {}, where {} a side are needed",
                               base.times.size(), next.times.size(), kFewestSamples)};
}

}  // namespace

bool do_rows_follow_controls(const std::vector<std::pair<const Series*, const Series*>>& rows) {
  // A smaller one cannot by itself take a row over its threshold.
  constexpr double kLargeCorrection = 0.04;
  std::vector<double> corrections;
  std::vector<double> shifts;
  for (const auto& [base, next] : rows) {
    if (usual_host_share(next->metric).share < 0.5) continue;
    const std::optional<ControlModel> controls = ControlModel::fit(*base, *next);
    if (!controls) continue;
    corrections.push_back(controls->host_shift());
    shifts.push_back(Shift(*base, *next, {}, nullptr).estimate());
  }
  return corrections.empty() || std::abs(median(corrections)) < kLargeCorrection ||
         median(shifts) / median(corrections) > 0.5;
}

void count_tested_row(const Metric& metric, const Series& base, const Series& next,
                      Circumstances& circumstances) {
  const std::size_t fewest = std::min(base.count(Outcome::measured), next.count(Outcome::measured));
  if (metric.gating != Gating::threshold || fewest < kFewestSamples) return;
  if (is_profiled(metric)) {
    ++circumstances.profiled_rows;
  } else {
    ++(is_felt_by_user(metric) ? circumstances.felt_rows : circumstances.unprofiled_rows);
  }
}

void judge_times(const RowRules& rules, const Side& base, const Side& next,
                 const Circumstances& circumstances, RowComparison& row) {
  const bool has_ratio = *row.base_ns > 0;
  if (has_ratio) row.ratio = *row.new_ns / *row.base_ns;
  const std::optional<Judgement> untested = judge_untested(rules, base.summary, next.summary, row);
  if (untested) row.judgement = *untested;
  if (std::min(base.summary.times.size(), next.summary.times.size()) < 2) return;

  const Shift plain(base.series, next.series, circumstances.design, nullptr);
  const std::optional<ControlModel> controls =
      untested || plain.is_paired() ? std::nullopt : ControlModel::fit(base.series, next.series);
  const Shift judged =
      controls ? Shift(base.series, next.series, circumstances.design, &*controls) : plain;
  if (controls) row.host_ratio = std::exp(controls->host_shift());
  if (has_ratio && *row.new_ns > 0) {
    const double margin = judged.margin(kIntervalTail);
    row.ratio = std::exp(plain.estimate());
    row.interval = {*row.ratio / std::exp(margin), *row.ratio * std::exp(margin)};
  }
  if (untested) return;
  if (!has_ratio && *row.new_ns == 0) {
    row.judgement = {Verdict::unchanged, Gate::pass, "zero in both runs"};
    return;
  }

  row.judgement = RowTest(rules, base, next, circumstances, row).judge(plain, judged);
  const auto harm =
      controls && circumstances.follows_controls
          ? find_harm(rules, summarize_row(controls->corrected(base.series)),
                      summarize_row(controls->corrected(next.series)),
                      other_causes(base, next, circumstances))
          : find_harm(rules, base.summary, next.summary, other_causes(base, next, circumstances));
  if (!harm || harm->gate >= row.judgement.gate) return;
  row.judgement = *harm;
  row.is_unsettled = harm->gate == Gate::cannot_judge;
  row.rounds_to_settle =
      row.is_unsettled ? std::optional<int>(2 * next.series.samples.size()) : std::nullopt;
}

}  // namespace graphbench
