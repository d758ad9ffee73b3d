#include "analysis/compare/amounts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "model/program.h"
#include "support/descriptive.h"

namespace graphbench {
namespace {

/// The values of one side's runs, for a pass of `loop` or, if that is null, for the whole run.
struct Amounts {
  std::vector<double> values;
  double typical = 0;
  /// How many steps a value is the mean of.
  double steps = 1;

  Amounts(const Series& series, const LoopCounters* loop)
      : values(loop != nullptr ? series.counter(loop->per_pass) : series.real_times()),
        typical(median(values)) {
    if (loop != nullptr)
      steps = std::max(series.median_counter(loop->counted_passes).value_or(1), 1.0);
    // A single run cannot show whether the count varies, so the first run stands in for a second.
    const auto first =
        series.median_counter(loop != nullptr ? loop->first_run_per_pass : kFirstRunCounter);
    if (values.size() == 1 && first) values.push_back(*first);
    std::ranges::sort(values);
  }

  /// Estimates on a log scale, because a count varies in proportion to its size. One call is added,
  /// because a count may be zero.
  [[nodiscard]] Estimate estimate() const {
    std::vector<double> logs = values;
    for (double& each : logs) each = std::log(std::max(each, 0.0) + 1 / steps);
    return trimmed_mean(logs);
  }
};

bool counts(const Metric& metric, Counted which) {
  const CountedInfo* counted = counted_by(metric);
  return counted != nullptr && counted->which == which;
}

/// Whether the row is an amount that the program holds, rather than a sum that grows with the run's
/// length.
bool is_level(const Metric& metric, const Series& base) {
  return base.is_of_first_run() || counts(metric, Counted::live_graphs);
}

class AmountTest {
 public:
  AmountTest(const RowRules& rules, const Series& base, const Series& next, const StepMatch& steps,
             const LoopCounters* loop)
      : rules_(rules),
        base_(base),
        next_(next),
        steps_(steps),
        loop_(loop),
        before_(base, loop),
        after_(next, loop) {}

  Judgement judge(RowComparison& row) const {
    if (before_.typical > 0) row.ratio = after_.typical / before_.typical;
    const bool has_risen = exceeds(before_, after_);
    if (rules_.metric.gating == Gating::none) {
      row.looks_slower = has_risen && is_sure(before_, after_);
      const bool is_same = rules_.metric.unit == Unit::count && before_.typical == after_.typical;
      if (is_same) return {Verdict::unchanged, Gate::pass, change()};
      return {Verdict::skipped, Gate::pass, change()};
    }
    if (has_risen) return judge_rise(row);
    const bool has_fallen = exceeds(after_, before_) && is_sure(after_, before_);
    return {has_fallen ? Verdict::improved : Verdict::unchanged, Gate::pass, change()};
  }

 private:
  [[nodiscard]] std::string change() const {
    const std::string from = value_text(rules_.metric.unit, before_.typical);
    const std::string to = value_text(rules_.metric.unit, after_.typical);
    std::string_view basis = loop_ != nullptr ? loop_->words : " in a run";
    if (is_level(rules_.metric, base_)) basis = "";
    if (from == to && after_.typical > before_.typical + slack(before_))
      return fmt::format("rose by {} to {}{}",
                         value_text(rules_.metric.unit, after_.typical - before_.typical), to,
                         basis);
    if (from == to) return fmt::format("stayed at {}{}", to, basis);
    return fmt::format("{} from {} to {}{}", after_.typical > before_.typical ? "rose" : "fell",
                       from, to, basis);
  }

  /// How far another run that does the same work may differ from `amounts`.
  [[nodiscard]] double slack(const Amounts& amounts) const {
    // GPU memory is allocated in pages of 2 MiB, and host memory includes whatever else the program
    // touches, so 16 MiB are tolerated.
    if (base_.is_of_first_run()) return 16 << 20;
    if (loop_ == nullptr) return 0;
    // With another number of steps, the mix of large and small ones differs too.
    return slack_of_ends() + (before_.steps == after_.steps ? 0 : 0.05 * amounts.typical);
  }

  /// A call at either end of the steps may fall outside them.
  [[nodiscard]] double slack_of_ends() const { return 1.5 / std::min(before_.steps, after_.steps); }

  /// Whether the whole run's count rises by about as much as that of the steps, with no more
  /// steps to explain it. The rise then does not come from where the steps begin or end.
  [[nodiscard]] bool is_rise_in_totals() const {
    if (loop_ == nullptr || steps_.were_stopped || after_.steps > before_.steps + 2) return false;
    const double in_steps = (after_.typical - before_.typical) * after_.steps;
    const double in_run = next_.median_time().value_or(0) - base_.median_time().value_or(0);
    return std::abs(in_run - in_steps) < in_steps / 2;
  }

  [[nodiscard]] bool exceeds(const Amounts& low, const Amounts& high) const {
    const double least = is_rise_in_totals() ? slack_of_ends() : slack(low);
    return high.typical > std::max(low.typical * rules_.limit(low.typical), low.typical + least);
  }

  /// Whether `high` is surely above `low`. A count that varies, such as that of a polling loop, may
  /// follow the host's speed, which can halve. So such a count must more than double, and by more
  /// than chance explains.
  [[nodiscard]] bool is_sure(const Amounts& low, const Amounts& high) const {
    constexpr double kLevel = 0.005;
    const auto is_fixed = [&](const Amounts& each) {
      return each.values.back() - each.values.front() <= slack(each);
    };
    if (is_fixed(low) && is_fixed(high)) return high.values.front() > low.values.back();
    const Estimate first = low.estimate();
    const Estimate second = high.estimate();
    const double degrees = first.degrees_of_freedom + second.degrees_of_freedom;
    return high.typical > 2 * low.typical &&
           second.value - first.value >
               critical_value(kLevel, degrees) * std::sqrt(first.variance + second.variance);
  }

  /// Says why a rise in launches outside graphs has not raised their share of the work. Returns an
  /// empty text if it has.
  [[nodiscard]] std::string why_share_is_no_larger() const {
    const auto in_graphs = [&](const Series& series, const Amounts& eager) {
      const char* kernels = loop_ != nullptr ? loop_->kernels_per_pass : kKernelsCounter;
      return std::max(series.median_counter(kernels).value_or(0) - eager.typical, 0.0);
    };
    const double before = in_graphs(base_, before_);
    const double after = in_graphs(next_, after_);
    if (before == 0) return "no graph was launched before either";
    const bool keeps_pace =
        after > before && after_.typical * before <= 1.05 * before_.typical * after;
    return keeps_pace ? "so did the work in graphs" : "";
  }

  Judgement judge_rise(RowComparison& row) const {
    const auto passes = [&](Verdict verdict, const std::string& why) {
      return Judgement{verdict, Gate::pass, fmt::format("{}, but {}", change(), why)};
    };
    if (next_.median_counter(kSustainedCounter) < 1 && rules_.metric.is_program_case(kGrowthCase))
      return passes(Verdict::unchanged, "it does not keep growing");
    if (loop_ != nullptr && steps_.are_as_many && before_.typical > 0 &&
        next_.median_time() == base_.median_time())
      return passes(Verdict::unchanged, "the whole run has just as many");
    if (!is_sure(before_, after_)) {
      row.is_unsettled = true;
      row.looks_slower = after_.typical > 2 * before_.typical;
      if (row.looks_slower) row.rounds_to_settle = static_cast<int>(2 * after_.values.size());
      return passes(Verdict::inconclusive, "it differs between unchanged runs");
    }
    if (const std::string why =
            counts(rules_.metric, Counted::eager_launches) ? why_share_is_no_larger() : "";
        !why.empty()) {
      row.looks_slower = true;
      return passes(Verdict::unchanged, why);
    }
    return {Verdict::regressed, Gate::fail, change()};
  }

  const RowRules& rules_;
  const Series& base_;
  const Series& next_;
  const StepMatch& steps_;
  const LoopCounters* loop_;
  Amounts before_;
  Amounts after_;
};

/// Whether both sides have a longer loop before their steps, and it seems to be the same loop.
bool have_one_earlier_loop(const Series& base, const Series& next) {
  const std::optional<double> before = base.median_counter(kOfEarlierLoop.counted_passes);
  const std::optional<double> after = next.median_counter(kOfEarlierLoop.counted_passes);
  return before && after && std::abs(*after - *before) <= *before / 10;
}

/// Holds the new run alone against a ceiling. Returns nothing if the ceiling may be of a step
/// and the run has none, or steps that may mean something else than the base's.
std::optional<Judgement> judge_ceiling(const RowRules& rules, const Series& next,
                                       const StepMatch& steps, double ceiling) {
  const bool is_per_step = next.median_counter(kPerStepCounter).has_value();
  std::string_view basis = is_per_step ? " a step" : " in a run";
  if (is_level(rules.metric, next)) {
    basis = "";
  } else if (is_per_step ? steps.differ
                         : steps.were_stopped || (steps.base_steps && !steps.new_steps)) {
    return std::nullopt;
  }
  const Amounts amounts(next, is_per_step ? &kOfSteps : nullptr);
  const bool is_over = amounts.typical > ceiling;
  const std::string text = fmt::format(
      "came to {}{}, {} the ceiling of {}", value_text(rules.metric.unit, amounts.typical), basis,
      is_over ? "over" : "within", value_text(rules.metric.unit, ceiling));
  return is_over ? Judgement{Verdict::regressed, Gate::fail, text, Rule::rise}
                 : Judgement{Verdict::unchanged, Gate::pass, text};
}

}  // namespace

Judgement judge_amount(const RowRules& rules, const Series& base, const Series& next,
                       const StepMatch& steps, RowComparison& row) {
  if (const std::optional<double> ceiling = rules.policy.ceiling(rules.name)) {
    const char* key = kPerStepCounter;
    const auto before = next.median_counter(key) ? base.median_counter(key) : row.base_ns;
    if (before > 0 && !steps.differ)
      row.ratio = next.median_counter(key).value_or(*row.new_ns) / *before;
    return judge_ceiling(rules, next, steps, *ceiling)
        .value_or(Judgement{Verdict::inconclusive, Gate::cannot_judge,
                            "its ceiling is for a step, and " + steps.why_unlike(),
                            Rule::other_work});
  }
  const bool is_per_step =
      !steps.differ && base.median_counter(kPerStepCounter) && next.median_counter(kPerStepCounter);
  if (is_per_step || is_level(rules.metric, base) || !steps.were_stopped) {
    Judgement judgement =
        AmountTest(rules, base, next, steps, is_per_step ? &kOfSteps : nullptr).judge(row);
    if (judgement.gate == Gate::pass && have_one_earlier_loop(base, next)) {
      RowComparison of_loop = row;
      of_loop.is_of_earlier_loop = true;
      const Judgement earlier =
          AmountTest(rules, base, next, steps, &kOfEarlierLoop).judge(of_loop);
      if (earlier.gate == Gate::fail) std::tie(judgement, row) = std::tie(earlier, of_loop);
    }
    if (judgement.verdict <= Verdict::inconclusive) judgement.rule = Rule::rise;
    return judgement;
  }
  const std::string why =
      "runs that --duration stops are compared by their steps, and " + steps.why_unlike();
  if (rules.metric.gating == Gating::none) return {Verdict::skipped, Gate::pass, why};
  return {Verdict::inconclusive, Gate::cannot_judge, why, Rule::other_work};
}

}  // namespace graphbench
