#include "analysis/sweep/setup_pair.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare/harm.h"
#include "model/program.h"

namespace graphbench::sweep {

SetupPair::SetupPair(Trials& trials, Ends ends, const BisectOptions& options)
    : trials_(trials), ends_(ends), options_(options) {
  trials_.run_ends(ends_, {}, runs_);
}

std::set<std::string> SetupPair::look(Purpose purpose) {
  for (const std::size_t side : {0, 1}) {
    Run& run = runs_[side];
    // A row that faulted or hung in an earlier trial is not run again, so its earlier samples are
    // used.
    for (const Series& series : trials_.runs()[side == 0 ? ends_.first : ends_.last].series) {
      if (series_named(run, series.name).samples.empty()) run.series.push_back(series);
    }
    ungate_occasional_rows(run);
    run.context[kCompleteKey] = "true";
    run.context[kInterleavedKey] = "ends";
    run.context[kFirstLookKey] = std::to_string(options_.rounds);
  }
  const Policy& policy = options_.compare.policy;
  const Comparison& forwards =
      comparison_.emplace(graphbench::compare(runs_[0], runs_[1], options_.compare));
  symptoms_ = find_symptoms(forwards, trials_.runs(), ends_, false, policy);
  unconfirmed_.clear();
  std::set<std::string> open = take_open_rows(forwards);
  if (purpose == Purpose::find_harm) return open;

  const Comparison backwards = graphbench::compare(runs_[1], runs_[0], options_.compare);
  for (auto& fix : find_symptoms(backwards, trials_.runs(), ends_, true, policy)) {
    const auto is_same = [&](const auto& symptom) { return symptom->row == fix->row; };
    if (std::ranges::none_of(symptoms_, is_same)) symptoms_.push_back(std::move(fix));
  }
  open.merge(take_open_rows(backwards));
  return open;
}

std::set<std::string> SetupPair::take_open_rows(const Comparison& comparison) {
  std::set<std::string> open = rows_to_repeat(comparison);
  for (const RowComparison& row : comparison.rows) {
    const std::string scheduled = row_to_schedule(row);
    if (row.is_unconfirmed && row.judgement.gate == Gate::fail && open.contains(scheduled))
      unconfirmed_.insert(scheduled);
  }
  return open;
}

const Comparison& SetupPair::compare(Purpose purpose) {
  // Twenty rounds miss a failure that comes one time in five in only about one search in a hundred.
  constexpr int kRoundsForRareFailures = 20;
  constexpr int kMostRounds = 50;
  const int whole_rounds =
      purpose == Purpose::find_any_change ? kRoundsForRareFailures : options_.rounds;
  std::set<std::string> rows;
  for (int done = 1;; ++done) {
    if (done >= options_.rounds) {
      const std::set<std::string> open = look(purpose);
      rows = done >= whole_rounds ? open : std::set<std::string>();
      const bool is_spent = done >= kMostRounds || (done >= whole_rounds && open.empty());
      // A search costs far more than these rounds, so the budget does not cut them short.
      if (!unconfirmed_.empty() && done < kMostRounds) {
        rows = unconfirmed_;
      } else if (!symptoms_.empty() || is_spent || !options_.has_time()) {
        return *comparison_;
      }
    }
    trials_.run_ends(ends_, rows, runs_);
  }
}

std::optional<Gate> SetupPair::gate() const {
  if (!comparison_) return std::nullopt;
  return is_every_break_withdrawn() ? Gate::cannot_judge : comparison_->gate;
}

bool SetupPair::is_every_break_withdrawn() const {
  return comparison_.value().gate == Gate::fail &&
         std::ranges::all_of(symptoms_, [&](const auto& symptom) {
           return symptom->is_fix || withdrawn_.contains(symptom->row);
         });
}

std::string SetupPair::reason() const {
  if (is_every_break_withdrawn()) return "it was slower than the base, but not in fresh rounds";
  if (gate() != Gate::fail || comparison_->is_of_program)
    return comparison_.value().reason_with_cause();
  const RowComparison& worst = comparison_->rows.front();
  return fmt::format("{}: {}", worst.name, worst.judgement.text());
}

bool looks_harmed(const Run& base, const Run& setup, const Policy& policy) {
  return std::ranges::any_of(setup.series, [&](const Series& series) {
    const RowSummary usual = summarize_row(series_named(base, series.name));
    const RowSummary seen = summarize_row(series);
    const RowRules rules{series.name, series.metric, policy};
    if (find_worse_failures(rules, usual.failures, seen.failures)) return true;
    if (usual.times.empty() || seen.times.empty()) return false;
    const double slowest = usual.times.back();
    return find_certain_harm(rules, usual, seen) ||
           ((series.metric.gating == Gating::threshold || series.metric.gating == Gating::amount) &&
            seen.times.front() > slowest * rules.limit(slowest));
  });
}

bool has_run_all_that_can_be_judged(const Run& base, const Run& setup) {
  return std::ranges::all_of(base.series, [&](const Series& series) {
    if (series.count(Outcome::skipped) == series.samples.size() || series.is_of_first_run())
      return true;
    const bool has_times = series.count(Outcome::measured) > 0 &&
                           series.metric.gating == Gating::threshold &&
                           !series.metric.is_judged_by_survival();
    return !has_times && series_named(setup, series.name).count(Outcome::measured) > 0;
  });
}

}  // namespace graphbench::sweep
