// A failure is found in the first rounds or in all of them, and is confirmed in the later rounds
// alone.
#include <fmt/format.h>

#include "analysis/compare/judging.h"

namespace graphbench {
namespace {

/// The samples of the rounds from `first` up to `end`.
Series rounds_of(Series series, std::size_t first, std::size_t end) {
  series.samples.resize(std::min(end, series.samples.size()));
  series.samples.erase(
      series.samples.begin(),
      series.samples.begin() + std::min<std::ptrdiff_t>(first, std::ssize(series.samples)));
  return series;
}

}  // namespace

void judge_and_confirm_times(const RowRules& rules, const Side& base, const Side& next,
                             const Circumstances& circumstances, RowComparison& row) {
  const auto judge_rounds = [&](std::size_t first, std::size_t end) {
    const Series before =
        circumstances.design.is_interleaved ? rounds_of(base.series, first, end) : base.series;
    const Series after = rounds_of(next.series, first, end);
    RowComparison part{
        .metric = row.metric, .base_ns = before.median_time(), .new_ns = after.median_time()};
    if (part.base_ns && part.new_ns) judge_times(rules, {before}, {after}, circumstances, part);
    return part;
  };
  judge_times(rules, base, next, circumstances, row);
  const std::size_t first_look = circumstances.design.first_look;
  const std::size_t rounds = next.series.samples.size();
  if (first_look == 0) return;
  Judgement found = row.judgement;
  if (found.gate != Gate::fail) {
    if (rounds <= first_look) return;
    // Later looks need stronger evidence, and that alone must not clear a row that the first look
    // found slower.
    found = judge_rounds(0, first_look).judgement;
    const bool was_slower = found.gate == Gate::fail || found.rule == Rule::slower;
    if (!was_slower || found.gate >= row.judgement.gate) return;
    // The row's ratio and interval are of all the rounds, so they differ from this finding.
    found.reason = fmt::format("in the first {} rounds, {}", first_look, found.reason);
  }
  if (!is_statistical(found.rule)) return;

  row.is_unconfirmed = rounds < first_look + kFewestSamples;
  const RowComparison later = row.is_unconfirmed ? row : judge_rounds(first_look, rounds);
  const bool stands = row.is_unconfirmed || !later.detectable || later.looks_slower ||
                      later.judgement.gate != Gate::pass;
  // A slowdown that still shows over all the rounds together cannot pass, even if it did not recur.
  const Gate gate = row.judgement.gate == Gate::pass ? Gate::pass : Gate::cannot_judge;
  row.looks_slower = !stands || found.gate != Gate::fail;
  row.is_unsettled = stands ? found.gate != Gate::fail : later.is_unsettled || gate != Gate::pass;
  row.rounds_to_settle = row.is_unsettled ? std::optional<int>(2 * rounds) : std::nullopt;
  row.judgement = found;
  if (stands) return;
  row.judgement = {
      Verdict::inconclusive, gate,
      fmt::format("{}, but not in the last {} rounds", found.reason, rounds - first_look),
      found.rule};
}

}  // namespace graphbench
