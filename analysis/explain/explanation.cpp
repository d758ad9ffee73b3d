#include "analysis/explain/explanation.h"

#include <algorithm>
#include <cmath>

#include "analysis/compare/judging.h"
#include "analysis/recording/features.h"
#include "model/replay.h"
#include "support/strings.h"

namespace graphbench {
namespace {

/// The series of one case in one state, by what was removed. The whole graph's is under "".
using Removals = std::map<std::string, const Series*>;

/// The groups keep the order of the run's rows.
std::vector<Removals> group_removals(const Run& run) {
  std::vector<Removals> groups;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const Series& series : run.series) {
    const Metric& metric = series.metric;
    if (!metric.case_name.starts_with(kReplayFamily)) continue;
    const auto [place, is_new] =
        places.try_emplace({metric.case_name, metric.profiler}, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second][value_in(metric.axes, kWithoutAxis)] = &series;
  }
  std::erase_if(groups, [](const Removals& group) { return !group.contains(""); });
  return groups;
}

/// A logarithm for each round, or NaN for one that gave no time.
using RoundLogs = std::vector<double>;

RoundLogs logs_by_round(const Series& series) {
  RoundLogs logs;
  for (const Sample& sample : series.samples)
    logs.push_back(sample.outcome == Outcome::measured ? log_time(sample.real_ns) : NAN);
  return logs;
}

RoundLogs operator-(RoundLogs first, const RoundLogs& second) {
  first.resize(std::min(first.size(), second.size()));
  for (std::size_t round = 0; round < first.size(); ++round) first[round] -= second[round];
  return first;
}

/// Returns the trimmed mean, or nothing if there are too few rounds.
std::optional<Estimate> typical(RoundLogs logs) {
  std::erase_if(logs, [](double value) { return std::isnan(value); });
  return logs.size() >= kFewestSamples ? std::optional(trimmed_mean(logs)) : std::nullopt;
}

class Explainer {
 public:
  /// The quantity that a feature may raise: a row's logarithm, or that of b over a.
  using Quantity = std::function<RoundLogs(const Series&)>;

  Explainer(const Run& run, Quantity quantity)
      : groups_(group_removals(run)),
        quantity_(std::move(quantity)),
        // The chance of any false finding is then 2.5% at most.
        tail_(0.025 / static_cast<double>(std::max<std::size_t>(run.series.size(), 1))) {}

  /// `least_effect` is called for each row once its time is set, and may fill in more of the row.
  /// It returns how much a feature must raise the quantity to matter.
  Explanation run(const std::function<double(const Series&, ExplainedRow&)>& least_effect) const {
    Explanation explanation;
    for (const Removals& group : groups_) {
      const Series& whole = *group.at("");
      ExplainedRow row{whole.metric.case_name.substr(std::string_view(kReplayFamily).size()),
                       whole.metric.profiler, whole.median_time()};
      const double least = least_effect(whole, row);
      explanation.has_enough_rounds |= typical(quantity_(whole)).has_value();
      for (const auto& [feature, series] : group) {
        if (feature.empty() || feature == kNoFeature || !series->median_time()) continue;
        if (!row.whole_ns && whole.count(Outcome::failed) > 1 &&
            series->count(Outcome::failed) == 0)
          row.failure_needs.push_back(feature);
        if (row.whole_ns) row.effects.push_back(effect_of(group, feature, least));
      }
      drop_sum_of_findings(row);
      explanation.rows.push_back(std::move(row));
    }
    return explanation;
  }

 private:
  // The rows of one round share a process, so they are compared round by round. The whole graph is
  // measured both first and last, and a finding must hold against both.
  [[nodiscard]] Effect effect_of(const Removals& group, const std::string& feature,
                                 double least) const {
    const Series& without = *group.at(feature);
    Effect effect{feature, *without.median_time(),
                  std::exp(typical(quantity_(without)).value_or(Estimate()).value), true};
    for (const std::string_view whole : {std::string_view(), kNoFeature}) {
      const auto reference = group.find(std::string(whole));
      if (reference == group.end()) continue;
      const auto rise = typical(quantity_(*reference->second) - quantity_(without));
      effect.is_finding &=
          rise && rise->value >= least &&
          rise->value > critical_value(tail_, rise->degrees_of_freedom) * std::sqrt(rise->variance);
    }
    return effect;
  }

  /// Removing all features is a finding only if the single findings leave much of its effect
  /// unexplained, as when either of two features is enough for a slow path.
  static void drop_sum_of_findings(ExplainedRow& row) {
    const auto all = std::ranges::find(row.effects, kAllFeatures, &Effect::feature);
    if (all == row.effects.end()) return;
    double explained_ns = 0;
    for (const Effect& effect : row.effects) {
      if (effect.is_finding && &effect != &*all) explained_ns += *row.whole_ns - effect.without_ns;
    }
    all->is_finding &=
        row.has_regressed ? explained_ns == 0 : 2 * explained_ns < *row.whole_ns - all->without_ns;
  }

  std::vector<Removals> groups_;
  Quantity quantity_;
  double tail_;
};

}  // namespace

std::vector<Explanation::Finding> Explanation::findings() const {
  std::vector<Finding> found;
  for (const ExplainedRow& row : rows) {
    for (const Effect& effect : row.effects) {
      if (!effect.is_finding) continue;
      found.push_back({&row, &effect,
                       has_two_sides ? 1 - (effect.ratio - 1) / (row.ratio - 1)
                                     : 1 - effect.without_ns / *row.whole_ns});
    }
  }
  std::ranges::stable_sort(found, std::greater(), &Finding::share);
  return found;
}

Explanation explain_costs(const Run& run) {
  return Explainer(run, logs_by_round).run([](const Series& whole, ExplainedRow& /*row*/) {
    return whole.metric.pace == Pace::device ? 0.01 : 0.05;
  });
}

Explanation explain_regressions(const Run& base, const Run& next, const Comparison& comparison) {
  const auto ratios = [&](const Series& series) {
    const auto same = std::ranges::find(base.series, series.name, &Series::name);
    return logs_by_round(series) - (same != base.series.end() ? logs_by_round(*same) : RoundLogs());
  };
  Explanation explanation =
      Explainer(next, ratios).run([&](const Series& whole, ExplainedRow& row) {
        const auto judged = std::ranges::find(comparison.rows, whole.name, &RowComparison::name);
        if (judged != comparison.rows.end()) {
          row.ratio = judged->ratio.value_or(1);
          row.has_regressed = judged->judgement.verdict == Verdict::regressed && row.ratio > 1;
        }
        // A regression needs a feature if removing the feature removes at least half of it.
        return row.has_regressed ? std::log(row.ratio) / 2 : HUGE_VAL;
      });
  explanation.has_two_sides = true;
  return explanation;
}

}  // namespace graphbench
