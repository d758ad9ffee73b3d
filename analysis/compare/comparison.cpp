#include "analysis/compare/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/judging.h"
#include "analysis/compare/program_pairing.h"
#include "analysis/compare/program_rules.h"
#include "analysis/compare/program_verdict.h"
#include "model/phases.h"
#include "model/program.h"
#include "support/errors.h"

namespace graphbench {
namespace {

/// A row of the exit stage stores only its failures. This adds the rounds in which it passed.
Series with_clean_exits(Series series, const Run& run) {
  std::size_t rounds = 0;
  for (const Series& other : run.series) rounds = std::max(rounds, other.samples.size());
  series.samples.resize(rounds);
  return series;
}

/// Adds the causes of the program's failures in every profiler state, so that a cause which was
/// seen in any state does not count as new.
void add_program_causes(const Run& run, Failures& failures) {
  for (const Series& series : run.series) {
    if (series.metric.is_whole_program())
      failures.causes.merge(summarize_row(series).failures.causes);
  }
}

struct NamedPair {
  std::string name;
  const Series* base;
  const Series* next;

  [[nodiscard]] Metric metric() const {
    const bool is_of_base = next->samples.empty() || base->metric.is_optional() ||
                            (next->metric.is_optional() && !base->samples.empty());
    const Series& chosen = is_of_base ? *base : *next;
    Metric metric = chosen.metric;
    // The base's share is preferred, because a slowdown would itself raise the row's share.
    metric.threshold = threshold_by_share(base->median_counter(kShareCounter) ? *base : chosen);
    return metric;
  }
};

/// In the base's order, then the rows that only the new run has.
std::vector<NamedPair> pair_up(const Run& base, const Run& next, const NameFilter& filter) {
  static const Series absent;
  std::vector<NamedPair> pairs;
  std::map<std::string_view, std::size_t> index;
  for (const auto& [run, side] : {std::pair{&base, &NamedPair::base}, {&next, &NamedPair::next}}) {
    for (const Series& series : run->series) {
      if (series.samples.empty() || !filter.matches(series.name)) continue;
      const auto [entry, is_new] = index.try_emplace(series.name, pairs.size());
      if (is_new) pairs.push_back({series.name, &absent, &absent});
      pairs[entry->second].*side = &series;
    }
  }
  if (pairs.empty() && !filter.pattern().empty() && !(base.series.empty() && next.series.empty())) {
    throw UsageError(fmt::format("no benchmark matches the filter '{}'", filter.pattern()));
  }
  return pairs;
}

Circumstances find_circumstances(const Run& base, const Run& next,
                                 const std::vector<NamedPair>& pairs) {
  const auto differs = [&](const char* key) {
    return !base.fact(key).empty() && !next.fact(key).empty() && base.fact(key) != next.fact(key);
  };
  const bool is_interleaved = !base.fact(kInterleavedKey).empty() &&
                              base.fact(kInterleavedKey) == next.fact(kInterleavedKey);
  Circumstances found{{is_interleaved, !is_interleaved && base.is_ours() && next.is_ours(),
                       std::strtoul(next.fact(kFirstLookKey).c_str(), nullptr, 10)},
                      {.is_other_gpu = differs(kGpuUuidKey) || differs(kGpuNameKey)}};
  if (is_interleaved)
    found.comparisons =
        std::clamp(std::strtoul(next.fact(kComparisonsKey).c_str(), nullptr, 10), 1UL, 1000UL);
  if (!is_interleaved) found.others.add_control(control_level(base), control_level(next));
  for (const NamedPair& pair : pairs)
    count_tested_row(pair.metric(), *pair.base, *pair.next, found);
  // The controls are checked against all rows, including those that the filter leaves out.
  ControlCheck check;
  for (const NamedPair& pair : pair_up(base, next, {}))
    check.add_row(pair.next->metric, readings_of(*pair.base), readings_of(*pair.next));
  found.follows_controls = check.do_rows_follow();
  return found;
}

/// A row that has both times and failures takes the worse judgement, with both reasons.
Judgement combine(const Judgement& of_outcomes, const RowComparison& timed) {
  const Judgement& of_times = timed.judgement;
  // A known failure may leave too few samples to test the times. That must not block the gate.
  const bool is_waived =
      of_outcomes.verdict == Verdict::skipped && timed.is_unsettled && !timed.detectable;
  const bool times_lead = of_times.gate < of_outcomes.gate && !is_waived;
  Judgement combined = times_lead ? of_times : of_outcomes;
  combined.reason += "; " + (times_lead ? of_outcomes : of_times).reason;
  return combined;
}

class Judge {
 public:
  Judge(const Run& base, const Run& next, const CompareOptions& options)
      : base_(base),
        next_(next),
        options_(options),
        pairs_(pair_up(base, next, options.filter)),
        circumstances_(find_circumstances(base, next, pairs_)),
        program_(base, next, options.filter) {}

  Comparison run() {
    for (const NamedPair& pair : pairs_) result_.rows.push_back(judge_row(pair));
    result_.differences = find_differences(base_, next_);
    result_.warnings =
        difference_warnings(result_.differences, circumstances_.design.is_interleaved);
    std::ranges::move(
        comparison_warnings(base_, next_, result_.rows, options_.policy, circumstances_.others),
        std::back_inserter(result_.warnings));
    decide();
    std::ranges::stable_sort(result_.rows, {}, [](const RowComparison& row) {
      const double size = std::abs(log_time(row.ratio.value_or(1)));
      return std::tuple(row.judgement.gate, row.judgement.verdict, -size);
    });
    result_.is_of_program = std::ranges::any_of(
        result_.rows, [](const RowComparison& row) { return row.metric.is_of_program(); });
    if (result_.is_of_program) word_program_verdict(base_, next_, result_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] RowComparison judge_row(const NamedPair& pair) const {
    RowComparison row{.name = pair.name,
                      .metric = pair.metric(),
                      .base_ns = pair.base->median_time(),
                      .new_ns = pair.next->median_time(),
                      .has_failures = pair.next->count(Outcome::failed) > 0};
    const RowRules rules{pair.name, row.metric, options_.policy, circumstances_.comparisons};
    if (row.metric.stage == Stage::exit) {
      row.judgement = judge_outcomes(rules, {with_clean_exits(*pair.base, base_)},
                                     {with_clean_exits(*pair.next, next_)}, next_)
                          .value_or(Judgement{.reason = "no failure"});
      return row;
    }
    Side base{*pair.base};
    if (row.metric.is_whole_program()) add_program_causes(base_, base.summary.failures);
    const Side next{*pair.next};
    const bool is_timed = row.new_ns && (row.base_ns || ProgramRules::needs_no_base(rules));
    if (is_timed) judge_values(rules, base, next, row);
    if (const auto of_outcomes = judge_outcomes(rules, base, next, next_))
      row.judgement = is_timed ? combine(*of_outcomes, row) : *of_outcomes;
    if (row.judgement.verdict == Verdict::missing)
      row.judgement = rules.relaxed(program_.judge_absence(row.metric).value_or(row.judgement));
    if (row.metric.is_whole_program() && row.has_failures &&
        row.judgement.gate == Gate::cannot_judge)
      row.rounds_to_settle = static_cast<int>(2 * pair.next->samples.size());
    return row;
  }

  void judge_values(const RowRules& rules, const Side& base, const Side& next,
                    RowComparison& row) const {
    if (const auto own = program_.judge_values(rules, base.series, next.series, row)) {
      row.judgement = *own;
    } else {
      Circumstances of_row = circumstances_;
      of_row.others.is_other_timing = base.summary.took_turns != next.summary.took_turns;
      if (!of_row.design.is_interleaved) {
        of_row.others.is_gpu_shared = may_sharing_explain(row.metric, base_users_, new_users_);
        const StartControls before = start_control_levels(base_, base.series);
        const StartControls after = start_control_levels(next_, next.series);
        for (std::size_t each = 0; each < before.size(); ++each)
          of_row.others.add_control(before.at(each), after.at(each));
      }
      judge_and_confirm_times(rules, base, next, of_row, row);
    }
    row.is_judged = row.judgement.verdict != Verdict::skipped || row.judgement.rule != Rule::none ||
                    row.metric.is_judged_by_survival();
    if (options_.strict && row.is_unsettled && row.judgement.verdict == Verdict::inconclusive)
      row.judgement.gate = Gate::cannot_judge;
    row.judgement = rules.relaxed(row.judgement);
  }

  /// Such as "2 regressed, 1 missing".
  [[nodiscard]] std::string tally(Gate gate) const {
    std::map<Verdict, int> counts;
    for (const RowComparison& row : result_.rows) {
      if (row.judgement.gate == gate) ++counts[row.judgement.verdict];
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [verdict, count] : counts)
      parts.push_back(fmt::format("{} {}", count, verdict_name(verdict)));
    return fmt::to_string(fmt::join(parts, ", "));
  }

  void decide() {
    const bool share_a_row = std::ranges::any_of(pairs_, [](const NamedPair& pair) {
      return !pair.base->samples.empty() && !pair.next->samples.empty();
    });
    // Runs with no row in common are probably the wrong files, so their missing rows are not
    // failures.
    for (RowComparison& row : result_.rows) {
      if (!share_a_row && row.judgement.verdict == Verdict::missing)
        row.judgement.gate = Gate::cannot_judge;
    }
    std::tie(result_.gate, result_.reason) = conclusion(share_a_row);
  }

  [[nodiscard]] std::string why_nothing_is_timed() const {
    for (const auto& [side, name] :
         {std::pair{&NamedPair::base, "the base"}, {&NamedPair::next, "the new run"}}) {
      for (const NamedPair& pair : pairs_) {
        const Series& series = *(pair.*side);
        if (series.metric.is_whole_program() && series.has_only_failed())
          return fmt::format("{} has no times: it {}", name, series.first_message(Outcome::failed));
      }
    }
    return "no benchmark has times in both runs";
  }

  [[nodiscard]] std::pair<Gate, std::string> conclusion(bool share_a_row) const {
    // The file holds an earlier run than the one that was meant, so its rows say nothing either
    // way.
    if (!next_.failed_attempt.empty()) return {Gate::cannot_judge, next_.failed_attempt};
    if (const std::string failing = tally(Gate::fail); !failing.empty())
      return {Gate::fail, failing};
    if (!next_.is_complete()) return {Gate::cannot_judge, "the new run is incomplete"};
    if (!base_.is_complete()) return {Gate::cannot_judge, "the base is incomplete"};
    if (!share_a_row) return {Gate::cannot_judge, "the runs have no benchmark in common"};
    if (std::ranges::none_of(result_.rows,
                             [](const RowComparison& row) { return row.base_ns && row.new_ns; }))
      return {Gate::cannot_judge, why_nothing_is_timed()};
    for (const RowComparison& row : result_.rows) {
      if (row.judgement.gate != Gate::cannot_judge) continue;
      return {Gate::cannot_judge, fmt::format("{}, such as {}: {}", tally(Gate::cannot_judge),
                                              row.name, row.judgement.text())};
    }
    if (std::ranges::none_of(result_.rows, &RowComparison::is_judged)) {
      const RowComparison& row = result_.rows.back();
      return {Gate::cannot_judge,
              fmt::format("no row was judged, such as {}: {}", row.name, row.judgement.reason)};
    }
    return {
        Gate::pass,
        fmt::format("no regression ({}){}", tally(Gate::pass),
                    reach_of_program(result_).value_or(sensitivity_clause(result_.sensitivity())))};
  }

  const Run& base_;
  const Run& next_;
  GpuUsers base_users_{base_};
  GpuUsers new_users_{next_};
  const CompareOptions& options_;
  std::vector<NamedPair> pairs_;
  Circumstances circumstances_;
  ProgramRules program_;
  Comparison result_;
};

}  // namespace

Comparison compare(const Run& base, const Run& next, const CompareOptions& options) {
  if (!base.context.contains(kCommandKey)) return Judge(base, next, options).run();
  Run paired_base = base;
  Run paired_next = next;
  pair_program_rows(paired_base, paired_next);
  return Judge(paired_base, paired_next, options).run();
}

std::string Comparison::reason_with_cause() const {
  if (causes.empty()) return reason;
  return fmt::format("{} {}", reason, causes.front());
}

Sensitivity Comparison::sensitivity() const {
  Sensitivity by_name;
  for (const RowComparison& row : rows) {
    if (row.detectable && !is_small_part(row.metric)) by_name[row.name] = *row.detectable;
  }
  return by_name;
}

std::string row_to_schedule(const RowComparison& row) {
  return row.metric.is_of_program() ? program_row(kTotalPhase, row.metric.profiler).name : row.name;
}

std::set<std::string> rows_to_repeat(const Comparison& comparison) {
  std::set<std::string> names;
  for (const RowComparison& row : comparison.rows) {
    const Judgement& judgement = row.judgement;
    const bool is_unconfirmed = row.is_unconfirmed && is_statistical(judgement.rule);
    // The program has already failed for certain, and its runs are expensive, so none is repeated.
    if (comparison.is_of_program && judgement.gate == Gate::fail && !is_unconfirmed) return {};
    if (is_unconfirmed || (judgement.verdict == Verdict::inconclusive && row.rounds_to_settle))
      names.insert(row_to_schedule(row));
  }
  return names;
}

}  // namespace graphbench
