#include "analysis/compare/harm.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/program.h"
#include "support/clock.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

using Values = std::vector<double>;

struct Harm {
  /// Otherwise chance may explain it.
  bool is_sure = false;
  double ratio = 0;
  std::string reason;
};

FailureCount count_over(const Values& sorted, double bar) {
  return {static_cast<unsigned>(sorted.end() - std::ranges::upper_bound(sorted, bar)),
          static_cast<unsigned>(sorted.size())};
}

double share_of(FailureCount count) {
  return static_cast<double>(count.failed) / count.trials;
}

/// The share that is left of the records, if they are clearly fewer.
std::optional<double> share_left(const Records& before, const Records& after) {
  if (before.share && after.share) {
    const double left = *after.share / *before.share;
    return left < 0.9 ? std::optional(left) : std::nullopt;
  }
  // Untimed iterations leave records too, so the rate is rough.
  const double left = after.per_iteration / before.per_iteration;
  return left < 0.45 && after.count < 0.9 * before.count ? std::optional(left) : std::nullopt;
}

std::optional<std::string> find_lost_records(const RowSummary& usual, const RowSummary& suspect) {
  for (const auto& [counter, before] : usual.records) {
    static const Records none;
    const auto found = suspect.records.find(counter);
    if (const auto left =
            share_left(before, found != suspect.records.end() ? found->second : none)) {
      return fmt::format("the profiler lost {:.0f}% of its {} records", 100 * (1 - *left),
                         counter.substr(0, counter.find('_')));
    }
  }
  return std::nullopt;
}

/// How many times the usual top a sample must be, to be no healthy one.
double far_factor(const Metric& metric) {
  // A start is timed once, and is no median of iterations. Healthy ones reach 4.5 times theirs.
  if (metric.stage == Stage::startup) return 5;
  // A row that the host paces may have a second mode, a little over twice as slow.
  return metric.pace == Pace::device ? 1.15 : 2.5;
}

class HarmFinder {
 public:
  HarmFinder(const RowRules& rules, bool is_other_gpu)
      : rules_(rules), is_other_gpu_(is_other_gpu) {}

  std::vector<Harm> find(const RowSummary& usual, const RowSummary& suspect) {
    find_far_samples("samples", usual.times, suspect.times, far_factor(rules_.metric));
    if (!is_other_gpu_) find_slower_mode(usual.times, suspect.times);
    find_both_ends(spread_of(usual.times), spread_of(suspect.times));
    if (!usual.p99s.empty() && !suspect.p99s.empty()) {
      find_tail("99th percentile", usual.p99s, suspect.p99s);
      find_far_samples("99th percentiles", usual.p99s, suspect.p99s, 10);
    }
    if (!usual.maxima.empty() && !suspect.maxima.empty()) {
      // A program that waits less often is faster, and waits for longer in the ranges that do.
      const bool is_faster_range =
          rules_.metric.is_program_case(kRangeCase) && suspect.times.back() < usual.times.front();
      if (!is_faster_range) find_tail("slowest iteration", usual.maxima, suspect.maxima);
      if (is_stall(suspect.maxima.back(), usual.maxima.back())) {
        found_.push_back(
            {false, INFINITY, "an iteration stalled for " + duration_text(suspect.maxima.back())});
      }
    }
    return std::move(found_);
  }

 private:
  /// `factor` times `usual_ns`, or more where the policy or another machine calls for it.
  [[nodiscard]] double bar(double usual_ns, double factor) const {
    constexpr double kOtherMachine = 1.3;
    return usual_ns *
           std::max(rules_.limit(usual_ns), factor * (is_other_gpu_ ? kOtherMachine : 1));
  }

  [[nodiscard]] double p_value(FailureCount before, FailureCount after) const {
    return p_fails_more(before, after) * static_cast<double>(rules_.comparisons);
  }

  void add_slow_samples(bool is_sure, std::string_view what, const Values& suspect,
                        FailureCount slow, double usual_ns) {
    const double mildest = suspect[slow.trials - slow.failed];
    const Unit unit = rules_.metric.unit;
    found_.push_back({is_sure, suspect.back() / usual_ns,
                      fmt::format("{} {} are {} or more, where up to {} is usual", count_text(slow),
                                  what, value_text(unit, mildest), value_text(unit, usual_ns))});
  }

  /// One such sample may be an accident, and so may two among very many.
  void find_far_samples(std::string_view what, const Values& usual, const Values& suspect,
                        double factor) {
    constexpr double kLeastShare = 0.02;
    constexpr double kSureLevel = 1e-4;
    const double top = spread_of(usual).high;
    const FailureCount before = count_over(usual, bar(top, factor));
    const FailureCount after = count_over(suspect, bar(top, factor));
    if (after.failed < 2) return;
    const bool is_sure = share_of(after) > 0.5 || p_value(before, after) <= kSureLevel;
    if (is_sure || share_of(after) > std::max(kLeastShare, 2 * share_of(before)))
      add_slow_samples(is_sure, what, suspect, after, top);
  }

  void find_slower_mode(const Values& usual, const Values& suspect) {
    const auto [bottom, middle, top] = spread_of(usual);
    // A row that is already uneven may well have a mode that the usual samples missed.
    const double level = top < 1.15 * bottom ? 0.05 : 0.01;
    const double least = bar(top, kClearSlowdown);
    const FailureCount after = count_over(suspect, least);
    if (p_value(count_over(usual, least), after) <= level)
      add_slow_samples(false, "samples", suspect, after, top);
  }

  /// A change in how often each of two modes occurs moves the middle, but not both ends.
  void find_both_ends(const Spread& usual, const Spread& suspect) {
    if (suspect.low <= bar(usual.low, kClearSlowdown) ||
        suspect.high <= bar(usual.high, kClearSlowdown))
      return;
    const double ratio = std::min(suspect.low / usual.low, suspect.high / usual.high);
    found_.push_back(
        {false, ratio,
         "both ends of its spread are at least " + change_text(ratio, rules_.metric.unit)});
  }

  /// The slowest iterations vary widely, so the middle alone is not enough.
  void find_tail(std::string_view what, const Values& usual, const Values& suspect) {
    constexpr std::size_t kFewest = 3;
    // A program's iterations are not warmed or shielded, and a busy host pauses them for a few of
    // its scheduler's slices.
    const double least_growth = rules_.metric.is_of_program() ? 10 * kMillisecond : 0;
    const Spread before = spread_of(usual);
    const Spread after = spread_of(suspect);
    const bool has_grown_in_all =
        after.median > bar(before.median, 3) && after.low > 1.5 * before.high;
    const bool has_grown_in_most =
        after.median > bar(before.median, 10) && after.median > 3 * before.high;
    if (std::min(usual.size(), suspect.size()) < kFewest ||
        after.median - before.median < least_growth || !(has_grown_in_all || has_grown_in_most))
      return;
    found_.push_back({true, after.median / before.median,
                      fmt::format("its {} is {}, where {} is usual", what,
                                  duration_text(after.median), duration_text(before.median))});
  }

  const RowRules& rules_;
  bool is_other_gpu_;
  std::vector<Harm> found_;
};

// For failure rates. They are not corrected for the number of rows: few rows fail in both runs,
// and they fail together.
constexpr double kSureLevel = 0.025;
constexpr double kSuspectLevel = 0.1;

/// A user's program may fail now and then whatever the driver, so one failure proves nothing, and
/// only a higher rate fails. A cause that is new still keeps it from passing.
std::optional<Judgement> find_worse_program(const Failures& before, const Failures& after,
                                            std::size_t tries, bool is_waived) {
  constexpr unsigned kEnoughToAlwaysFail = 3;
  const double p_value = p_fails_more(before.count, after.count) * static_cast<double>(tries);
  const auto rates = [&](const std::string& message) {
    return fmt::format("in {} runs against {} before: {}", count_text(after.count),
                       count_text(before.count), message);
  };
  const bool always_fails = before.count.failed == 0 && share_of(after.count) == 1 &&
                            after.count.trials >= kEnoughToAlwaysFail;
  // A program that is known to fail has a chance of a false alarm in each of its states.
  const double level = before.causes.empty() ? kSureLevel : kSureLevel / 5;
  if (!is_waived && (p_value <= level || always_fails))
    return Judgement{Verdict::failed, Gate::fail, "fails more often, " + rates(after.message)};
  for (const auto& [cause, message] : after.causes) {
    if (before.causes.contains(cause)) continue;
    return Judgement{Verdict::inconclusive, Gate::cannot_judge,
                     "fails in a way that is new, or rare, " + rates(message)};
  }
  if (is_waived || p_value > kSuspectLevel) return std::nullopt;
  return Judgement{Verdict::inconclusive, Gate::cannot_judge,
                   "may fail more often, " + rates(after.message)};
}

}  // namespace

bool is_stall(double time_ns, double usual_ns) {
  return time_ns > 10 * usual_ns && time_ns - usual_ns > kSecond;
}

std::optional<std::string> OtherCauses::explaining(Pace pace, double ratio, double limit) const {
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
  if (rules.metric.gating == Gating::none || rules.metric.unit != Unit::time) return std::nullopt;
  const double slowest = usual.times.back();
  const auto stalls = std::ranges::count_if(suspect.times, [&](double time) {
    return is_stall(time, slowest) && (slowest == 0 || time > slowest * rules.limit(slowest));
  });
  if (stalls > 0) {
    return Judgement{Verdict::regressed, Gate::fail,
                     fmt::format("stall in {} of {}: up to {}, where up to {} is usual", stalls,
                                 counted(suspect.times.size(), "sample"),
                                 duration_text(suspect.times.back()), duration_text(slowest))};
  }
  if (suspect.times.front() == 0 && usual.times.front() > 0) {
    return Judgement{Verdict::failed, Gate::fail,
                     fmt::format("{} of {} took no time at all, so the work was not timed",
                                 std::ranges::count(suspect.times, 0.0),
                                 counted(suspect.times.size(), "sample"))};
  }
  if (rules.metric.gating != Gating::threshold) return std::nullopt;
  const std::optional<std::string> loss = find_lost_records(usual, suspect);
  return loss ? std::optional(Judgement{Verdict::failed, Gate::fail, *loss}) : std::nullopt;
}

std::optional<Judgement> find_harm(const RowRules& rules, const RowSummary& usual,
                                   const RowSummary& suspect, const OtherCauses& others) {
  std::optional<Judgement> worst = find_certain_harm(rules, usual, suspect);
  const bool is_comparable = usual.times.front() > 0 && suspect.times.size() >= 2;
  if (worst || rules.metric.gating != Gating::threshold || !is_comparable) return worst;
  const double limit = rules.limit(spread_of(usual.times).median);
  for (const Harm& harm : HarmFinder(rules, others.is_other_gpu).find(usual, suspect)) {
    const auto other = others.explaining(rules.metric.pace, harm.ratio, limit);
    if (harm.is_sure && !other) return Judgement{Verdict::regressed, Gate::fail, harm.reason};
    if (worst) continue;
    worst = {Verdict::inconclusive, Gate::cannot_judge,
             harm.reason + ", but " + other.value_or("chance may explain it")};
  }
  return worst;
}

std::optional<Judgement> find_worse_failures(const RowRules& rules, const Failures& before,
                                             const Failures& after, std::size_t tries) {
  if (after.count.failed == 0) return std::nullopt;
  tries *= rules.comparisons;
  const bool is_waived = rules.policy.known_failure(rules.name).has_value();
  if (rules.metric.is_of_program()) {
    return is_waived && before.count.failed == 0
               ? std::nullopt
               : find_worse_program(before, after, tries, is_waived);
  }
  if (before.count.failed == 0) {
    if (is_waived) return std::nullopt;
    return Judgement{
        Verdict::failed, Gate::fail,
        fmt::format("new failure in {} samples: {}", count_text(after.count), after.message)};
  }
  for (const auto& [cause, message] : after.causes) {
    if (before.causes.contains(cause)) continue;
    return Judgement{Verdict::failed, Gate::fail,
                     fmt::format("fails in a new way: {}; before: {}", message, before.message)};
  }
  const double p_value = p_fails_more(before.count, after.count) * static_cast<double>(tries);
  const bool lost_its_times = share_of(after.count) == 1 && share_of(before.count) < 1;
  if (is_waived || (!lost_its_times && p_value > kSuspectLevel)) return std::nullopt;
  const std::string rates =
      fmt::format("more often, in {} samples against {} before: {}", count_text(after.count),
                  count_text(before.count), after.message);
  if (lost_its_times || p_value <= kSureLevel)
    return Judgement{Verdict::failed, Gate::fail, "fails " + rates};
  return Judgement{Verdict::inconclusive, Gate::cannot_judge, "may fail " + rates};
}

std::string count_text(FailureCount count) {
  return fmt::format("{} of {}", count.failed, count.trials);
}

}  // namespace graphbench
