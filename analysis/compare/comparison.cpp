#include "analysis/compare/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/judging.h"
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

struct NamedPair {
  std::string name;
  const Series* base;
  const Series* next;

  [[nodiscard]] const Metric& metric() const {
    return (next->samples.empty() ? base : next)->metric;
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

Circumstances find_circumstances(const Run& base, const Run& next) {
  const auto differs = [&](const char* key) {
    return !base.fact(key).empty() && !next.fact(key).empty() && base.fact(key) != next.fact(key);
  };
  const bool is_interleaved = !base.fact(kInterleavedKey).empty() &&
                              base.fact(kInterleavedKey) == next.fact(kInterleavedKey);
  return {is_interleaved, differs(kGpuUuidKey) || differs(kGpuNameKey),
          is_interleaved ? std::strtoul(next.fact(kFirstLookKey).c_str(), nullptr, 10) : 0};
}

/// A row that has both times and failures takes the worse judgement, with both reasons.
Judgement combine(const Judgement& of_outcomes, const RowComparison& timed) {
  const Judgement& of_times = timed.judgement;
  // A known failure must not block a gate by leaving too few times.
  const bool is_waived = of_outcomes.verdict == Verdict::skipped && timed.rounds_to_settle;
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
        circumstances_(find_circumstances(base, next)),
        pairs_(pair_up(base, next, options.filter)) {}

  Comparison run() {
    judge_rows();
    result_.differences = find_differences(base_, next_);
    add_warnings();
    decide();
    std::ranges::stable_sort(result_.rows, {}, [](const RowComparison& row) {
      const double size = std::abs(std::log(row.ratio.value_or(1)));
      return std::tuple(row.judgement.gate, row.judgement.verdict, -size);
    });
    return std::move(result_);
  }

 private:
  void judge_rows() {
    result_.rows.reserve(pairs_.size());  // `timed_` points into it
    for (const NamedPair& pair : pairs_) {
      RowComparison& row = result_.rows.emplace_back();
      row.name = pair.name;
      row.metric = pair.metric();
      row.base_ns = pair.base->median_time();
      row.new_ns = pair.next->median_time();
      row.has_failures = pair.next->count(Outcome::failed) > 0;
      if (row.base_ns && row.new_ns) timed_.push_back({{*pair.base, *pair.next}, &row});
    }
    judge_times(timed_, options_.policy, circumstances_);

    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      RowComparison& row = result_.rows[i];
      if (options_.strict && row.rounds_to_settle) row.judgement.gate = Gate::cannot_judge;
      if (const std::optional<Judgement> of_outcomes = judge_outcomes_of(pairs_[i])) {
        row.judgement = row.base_ns && row.new_ns ? combine(*of_outcomes, row) : *of_outcomes;
      }
    }
  }

  [[nodiscard]] std::optional<Judgement> judge_outcomes_of(const NamedPair& pair) const {
    if (pair.metric().stage != Stage::exit)
      return judge_outcomes(pair.name, {*pair.base, *pair.next}, options_.policy);
    return judge_outcomes(
        pair.name, {with_clean_exits(*pair.base, base_), with_clean_exits(*pair.next, next_)},
        options_.policy);
  }

  void add_warnings() {
    const auto add = [&](std::vector<std::string> more) {
      std::ranges::move(more, std::back_inserter(result_.warnings));
    };
    add(difference_warnings(result_.differences));
    add(run_warnings("the base", base_));
    add(run_warnings("the new run", next_));
    if (!circumstances_.is_interleaved) add(drift_warnings(timed_));
    add(policy_warnings(options_.policy, base_, next_));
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
    // Two unrelated files are a mistake, and not a run that lost every benchmark.
    for (RowComparison& row : result_.rows) {
      if (!share_a_row && row.judgement.verdict == Verdict::missing)
        row.judgement.gate = Gate::cannot_judge;
    }
    std::tie(result_.gate, result_.reason) = conclusion(share_a_row);
  }

  [[nodiscard]] std::pair<Gate, std::string> conclusion(bool share_a_row) const {
    if (const std::string failing = tally(Gate::fail); !failing.empty())
      return {Gate::fail, failing};
    if (!share_a_row) return {Gate::cannot_judge, "the runs have no benchmark in common"};
    if (timed_.empty()) return {Gate::cannot_judge, "no benchmark has times in both runs"};
    if (!next_.is_complete()) return {Gate::cannot_judge, "the new run is incomplete"};
    if (!base_.is_complete()) return {Gate::cannot_judge, "the base is incomplete"};
    for (const RowComparison& row : result_.rows) {
      if (row.judgement.gate != Gate::cannot_judge) continue;
      return {Gate::cannot_judge, fmt::format("{}, such as {}: {}", tally(Gate::cannot_judge),
                                              row.name, row.judgement.reason)};
    }
    return {Gate::pass, fmt::format("no regression ({})", tally(Gate::pass))};
  }

  const Run& base_;
  const Run& next_;
  const CompareOptions& options_;
  Circumstances circumstances_;
  std::vector<NamedPair> pairs_;
  std::vector<TimedRow> timed_;
  Comparison result_;
};

}  // namespace

Comparison compare(const Run& base, const Run& next, const CompareOptions& options) {
  return Judge(base, next, options).run();
}

std::set<std::string> still_unsettled(const Comparison& comparison,
                                      const std::set<std::string>* earlier) {
  std::set<std::string> names;
  for (const RowComparison& row : comparison.rows) {
    const bool could_settle =
        row.judgement.verdict == Verdict::inconclusive && row.rounds_to_settle;
    if (could_settle && (earlier == nullptr || earlier->contains(row.name))) names.insert(row.name);
  }
  return names;
}

}  // namespace graphbench
