#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/judging.h"
#include "analysis/compare/sensitivity.h"
#include "model/program.h"
#include "support/display.h"

namespace graphbench {
namespace {

// The chance of any false "significant" in each family of rows. Profiler rows have a budget of
// their own, so that they take no power from the rest.
constexpr double kUnprofiledLevel = 0.007;
constexpr double kProfiledLevel = 0.003;
constexpr double kIntervalTail = 0.025;
constexpr double kMostRounds = 1000;
constexpr const char* kDoubt = ", but most rows did not follow the controls, so that may be wrong";

double level_of_row(const Metric& metric, const Circumstances& circumstances) {
  if (metric.is_profiled())
    return kProfiledLevel / static_cast<double>(circumstances.profiled_rows);
  const double level = circumstances.felt_rows > 0 ? kUnprofiledLevel / 2 : kUnprofiledLevel;
  return level / static_cast<double>(is_felt_by_user(metric) ? circumstances.felt_rows
                                                             : circumstances.unprofiled_rows);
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

  /// `plain` is the shift as measured. `judged` is the shift after correcting for the host's speed.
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
      return {Verdict::inconclusive, Gate::cannot_judge, finding() + kDoubt};
    }
    if (is_slower == Slower::yes) return judge_slowdown(judged);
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

  /// Explains why a row passes although its measured ratio is over the limit. Returns an empty text
  /// if the ratio is not over it.
  [[nodiscard]] std::string host_note(const std::string& joint) const {
    return row_.ratio > limit_ ? finding() + joint : "";
  }

  [[nodiscard]] Judgement judge_slowdown(const Shift& shift) const {
    const std::string text =
        fmt::format("{}, over the threshold of {}", finding(), percent_text(limit_));
    OtherCauses others = circumstances_.others;
    if (shift.allows_for_host_speed()) others.control.reset();
    if (const auto other = others.explaining(row_.metric.pace, std::exp(shift.estimate()), limit_))
      return {Verdict::inconclusive, Gate::cannot_judge, text + ", but " + *other};
    return {Verdict::regressed, Gate::fail, text};
  }

  /// Describes a single very slow sample. The trimmed mean hides it, and the harm rules need two.
  [[nodiscard]] std::optional<std::string> lone_far_sample() const {
    constexpr double kFar = 10;
    const double ratio = next_.summary.times.back() / base_.summary.times.back();
    if (!std::isfinite(ratio) || ratio <= std::max(kFar, limit_)) return std::nullopt;
    return fmt::format(
        "one sample is {} as the base's slowest; more rounds would show if that recurs",
        short_number(ratio) + " times as large");
  }

  /// Judges a row that is too noisy to settle. It estimates how many rounds would bring the
  /// interval under the limit, or make the slowdown significant, if the estimate held.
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

std::optional<Judgement> find_harm_beside_host(const RowRules& rules, const RowSummary& base,
                                               const RowSummary& next,
                                               const std::optional<ControlModel>& controls,
                                               const Circumstances& circumstances) {
  const OtherCauses& others = circumstances.others;
  if (!controls) return find_harm(rules, base, next, others);
  auto corrected = find_harm(rules, base.corrected(*controls), next.corrected(*controls), others);
  if (circumstances.follows_controls) return corrected;
  if (auto measured = find_harm(rules, base, next, others); measured || !corrected) return measured;
  return Judgement{Verdict::inconclusive, Gate::cannot_judge, corrected->reason + kDoubt,
                   corrected->rule};
}

/// Judges a row whose times cannot or need not be tested. Returns nothing for any other row.
std::optional<Judgement> judge_untested(const RowRules& rules, const RowSummary& base,
                                        const RowSummary& next, RowComparison& row) {
  if (row.metric.gating == Gating::none)
    return Judgement{Verdict::skipped, Gate::pass,
                     row.metric.is_judged_by_survival() ? "times under this tool are not judged"
                                                        : "it is shown, and not judged"};
  if (std::optional<Judgement> harm = find_certain_harm(rules, base, next)) return harm;
  if (row.metric.gating == Gating::stalls)
    return Judgement{Verdict::unchanged, Gate::pass, "its times are judged only by stalls"};
  if (row.metric.unit == Unit::time && *row.base_ns == 0 && *row.new_ns > 0)
    return Judgement{Verdict::inconclusive, Gate::cannot_judge,
                     "the base took no time at all, so its work was not timed", Rule::zero_time};
  if (std::min(base.times.size(), next.times.size()) >= kFewestSamples) return std::nullopt;
  row.is_unsettled = true;
  row.rounds_to_settle = static_cast<int>(kFewestSamples);
  return Judgement{Verdict::inconclusive, Gate::cannot_judge,
                   fmt::format("too few samples: {} and {}, where {} a side are needed",
                               base.times.size(), next.times.size(), kFewestSamples),
                   Rule::few_samples};
}

}  // namespace

void count_tested_row(const Metric& metric, const Series& base, const Series& next,
                      Circumstances& circumstances) {
  const std::size_t fewest = std::min(base.count(Outcome::measured), next.count(Outcome::measured));
  if (metric.gating != Gating::threshold || fewest < kFewestSamples) return;
  if (metric.is_profiled()) {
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
  if (untested) row.judgement = rules.relaxed(*untested);
  if (std::min(base.summary.times.size(), next.summary.times.size()) < 2) return;

  Design design = circumstances.design;
  const Shift plain(row.metric, base.summary.readings, next.summary.readings, design);
  design.uses_controls = !untested;
  const Shift judged(row.metric, base.summary.readings, next.summary.readings, design);
  const std::optional<ControlModel>& controls = judged.controls();
  if (controls) row.host_ratio = std::exp(judged.host_shift());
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

  Judgement of_level = RowTest(rules, base, next, circumstances, row).judge(plain, judged);
  of_level.rule = of_level.verdict <= Verdict::inconclusive ? Rule::slower : Rule::none;
  row.judgement = rules.relaxed(of_level);
  const auto harm =
      find_harm_beside_host(rules, base.summary, next.summary, controls, circumstances);
  if (!harm || harm->gate >= row.judgement.gate) return;
  row.judgement = *harm;
  row.is_unsettled = harm->gate == Gate::cannot_judge;
  row.rounds_to_settle =
      row.is_unsettled ? std::optional<int>(2 * next.series.samples.size()) : std::nullopt;
}

}  // namespace graphbench
