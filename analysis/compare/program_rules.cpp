#include "analysis/compare/program_rules.h"

#include <algorithm>
#include <set>

#include "analysis/compare/amounts.h"
#include "model/phases.h"
#include "model/program.h"
#include "support/strings.h"

namespace graphbench {
namespace {

bool is_step(const Metric& metric) {
  return metric.is_program_case(kStepCase) && is_felt_by_user(metric);
}

/// Whether the row is a mean over graphs, and the two runs launch other graphs or another mix.
bool is_mean_of_other_graphs(const Series& base, const Series& next, const StepMatch& steps) {
  const Metric& metric = next.metric;
  if (value_in(metric.axes, kGraphAxis) != kAllGraphs || is_once_a_build(metric)) return false;
  if (base.median_counter(kGraphsCounter) != next.median_counter(kGraphsCounter)) return true;
  double before = base.median_counter(kLaunchesCounter).value_or(0);
  double after = next.median_counter(kLaunchesCounter).value_or(0);
  if (steps.base_steps && steps.new_steps && !steps.differ) {
    before /= *steps.base_steps;
    after /= *steps.new_steps;
  } else if (steps.were_stopped) {
    return false;
  }
  return base.median_counter(kGraphsCounter) > 1 && std::abs(after - before) > 0.05 * before;
}

bool is_sum_of_other_builds(const Series& base, const Series& next) {
  const auto builds = [](const Series& series) {
    std::set<std::int64_t> counts;
    for (const Sample& sample : series.samples) {
      if (sample.outcome == Outcome::measured) counts.insert(sample.iterations);
    }
    return counts;
  };
  const Metric& metric = next.metric;
  return value_in(metric.axes, kGraphAxis) == kAllGraphs && is_once_a_build(metric) &&
         builds(base) != builds(next);
}

}  // namespace

ProgramRules::ProgramRules(const Run& base, const Run& next, const NameFilter& filter)
    : own_filter_(next.fact(kFilterKey)),
      is_ready_unlike_(end_of_start(base) != end_of_start(next)) {
  std::set<std::string_view> in_base;
  for (const Run* run : {&base, &next}) {
    is_gpu_shared_ |= GpuUsers(*run).was_ever_shared;
    for (const Series& series : run->series) {
      const Metric& metric = series.metric;
      if (metric.is_of_program() && !states_.contains(metric.profiler))
        states_.emplace(metric.profiler, State{{base, next, metric.profiler}});
      has_chosen_times_ |= metric.gating == Gating::threshold && metric.unit == Unit::time &&
                           !metric.is_whole_program() && own_filter_.matches(series.name);
    }
  }
  for (const Series& series : base.series) {
    if (series.count(Outcome::measured) > 0 && filter.matches(series.name))
      in_base.insert(series.name);
  }
  for (const Series& series : next.series) {
    const Metric& metric = series.metric;
    if (!in_base.contains(series.name) || series.count(Outcome::measured) == 0 ||
        !states_.contains(metric.profiler))
      continue;
    State& state = states_.at(metric.profiler);
    state.judges_steps |=
        metric.is_program_case(kSteadyCase) || (is_step(metric) && !state.steps.differ);
    const CountedInfo* counted = counted_by(metric);
    judges_eager_launches_ |= counted != nullptr && counted->which == Counted::eager_launches;
  }
}

bool ProgramRules::has_better_rows(const Metric& metric) const {
  return judges_eager_launches_ && states_.at(metric.profiler).judges_steps;
}

bool ProgramRules::needs_no_base(const RowRules& rules) {
  return rules.metric.is_of_program() && rules.metric.unit != Unit::time &&
         rules.policy.ceiling(rules.name);
}

std::optional<Judgement> ProgramRules::judge_values(const RowRules& rules, const Series& base,
                                                    const Series& next, RowComparison& row) const {
  const Metric& metric = rules.metric;
  if (!metric.is_of_program() || !states_.contains(metric.profiler)) return std::nullopt;
  const StepMatch& steps = states_.at(metric.profiler).steps;
  if (metric.unit != Unit::time) {
    const Judgement judgement = judge_amount(rules, base, next, steps, row);
    if (judgement.gate != Gate::fail || !is_gpu_shared_ ||
        !metric.is_program_case(kDeviceBytesCase))
      return judgement;
    return Judgement{Verdict::inconclusive, Gate::cannot_judge,
                     judgement.reason + ", but that counts the GPU's other processes too",
                     Rule::rise};
  }
  if (metric.gating == Gating::none) return std::nullopt;
  // A reason why the row may time different work in the two runs.
  struct OtherWork {
    bool applies;
    /// Whether other rows show any harm that this one would.
    bool is_covered;
    std::string why;
  };
  const bool is_total = metric.is_program_case(kTotalPhase);
  const bool judges_steps = states_.at(metric.profiler).judges_steps;
  const std::array<OtherWork, 6> ways = {{
      {is_total && steps.were_stopped, true, "--duration sets its length"},
      {is_total && !has_chosen_times_ && !own_filter_.matches(rules.name), true,
       "the run's filter chooses no time, so it is there only for failures"},
      {is_step(metric) && steps.differ, judges_steps, steps.why_unlike()},
      {metric.is_program_case(kReadyCase) && is_ready_unlike_, false, kOtherEndOfStart},
      {steps.were_stopped && is_sum_of_other_builds(base, next), true,
       "it is a sum over as many builds as --duration had time for"},
      {is_mean_of_other_graphs(base, next, steps), judges_steps,
       "it is a mean over other graphs than the base's, so only Program/Step can show what "
       "changed"},
  }};
  const auto* way = std::ranges::find(ways, true, &OtherWork::applies);
  if (way == ways.end()) return std::nullopt;
  if (way->is_covered)
    return Judgement{Verdict::skipped, Gate::pass, "it is not judged: " + way->why};
  return Judgement{Verdict::inconclusive, Gate::cannot_judge, way->why, Rule::other_work};
}

std::optional<Judgement> ProgramRules::judge_absence(const Metric& metric) const {
  if (!metric.is_of_program() || !states_.contains(metric.profiler)) return std::nullopt;
  const StepMatch& steps = states_.at(metric.profiler).steps;
  const auto skipped = [](const char* why) { return Judgement{Verdict::skipped, Gate::pass, why}; };
  if (metric.axes.contains(kRankAxis) && !metric.axes.contains(kGraphAxis)) return std::nullopt;
  if (metric.axes.contains(kGraphAxis) && has_better_rows(metric))
    return skipped("it has gone; the steps and their counts show whether that does harm");
  if (metric.is_program_case(kSteadyCase) && steps.were_stopped)
    return skipped("a run that --duration stops has none");
  const bool needs_steps = is_step(metric) || metric.is_program_case(kSteadyCase) ||
                           metric.is_program_case(kReadyCase) ||
                           metric.is_program_case(kGrowthCase);
  if (!needs_steps || !steps.base_steps || steps.new_steps) return std::nullopt;
  return Judgement{Verdict::inconclusive, Gate::cannot_judge, steps.why_unlike(), Rule::other_work};
}

}  // namespace graphbench
