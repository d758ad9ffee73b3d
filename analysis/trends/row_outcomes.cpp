#include <algorithm>
#include <cmath>
#include <span>

#include "analysis/trends/row_history.h"

namespace graphbench {
namespace {

struct RunFailures {
  std::size_t run;
  Failures failures;
};

/// A row of the exit stage is stored only if it fails, and passed in all the other rounds.
std::vector<RunFailures> failures_by_run(const RowHistory& row) {
  const bool is_of_exit = row.rules.metric.stage == Stage::exit;
  std::vector<RunFailures> all;
  for (std::size_t run = 0; run < row.runs.size(); ++run) {
    const RunDigest& digest = row.runs[run];
    const RowDigest* found = digest.find(row.rules.name);
    if (found == nullptr && !(is_of_exit && digest.states.contains(row.rules.metric.profiler)))
      continue;
    all.push_back({run, found != nullptr ? found->failures : Failures()});
    if (is_of_exit) all.back().failures.count.trials = static_cast<unsigned>(digest.rounds);
  }
  return all;
}

Failures pooled_failures(std::span<const RunFailures> runs) {
  Failures sum;
  for (const auto& [run, failures] : runs) {
    sum.count = {sum.count.failed + failures.count.failed,
                 sum.count.trials + failures.count.trials};
    if (failures.count.failed > 0) sum.message = failures.message;
    sum.causes.insert(failures.causes.begin(), failures.causes.end());
  }
  return sum;
}

/// Where the last unbroken stretch of runs with this property begins.
template <typename Property>
std::size_t start_of_last_stretch(const std::vector<RunFailures>& all, Property has) {
  std::size_t start = all.size();
  while (start > 0 && has(all[start - 1].failures)) --start;
  return start;
}

/// The index that splits the runs so that the later failure rate is most clearly above the earlier
/// one.
std::size_t likeliest_surge(const std::vector<RunFailures>& all) {
  const FailureCount total = pooled_failures(all).count;
  std::pair<double, std::size_t> best = {0, 0};
  double failed = 0;
  double trials = 0;
  for (std::size_t split = 1; split < all.size(); ++split) {
    failed += all[split - 1].failures.count.failed;
    trials += all[split - 1].failures.count.trials;
    const double later = total.trials - trials;
    const double rise = (total.failed - failed) / later - failed / trials;
    best = std::max(best, {rise / std::sqrt(1 / trials + 1 / later), split});
  }
  return best.second;
}

}  // namespace

std::optional<Change> find_failure(const RowHistory& row) {
  const std::vector<RunFailures> all = failures_by_run(row);
  if (all.empty() || all.back().failures.count.failed == 0) return std::nullopt;
  const Failures& latest = all.back().failures;
  std::set<std::size_t> splits = {likeliest_surge(all),
                                  start_of_last_stretch(all, [](const Failures& each) {
                                    return each.count.failed == each.count.trials;
                                  })};
  for (const auto& entry : latest.causes) {
    splits.insert(start_of_last_stretch(
        all, [&](const Failures& each) { return each.causes.contains(entry.first); }));
  }
  std::optional<Change> worst;
  for (const std::size_t split : splits) {
    if (split == 0 || split == all.size()) continue;
    Failures after = pooled_failures(std::span(all).subspan(split));
    after.causes = latest.causes;
    const auto worse = find_worse_failures(row.rules, pooled_failures(std::span(all).first(split)),
                                           after, all.size() - 1);
    if (worse && (!worst || worse->gate < worst->judgement.gate))
      worst = row.change(Change::Kind::failure, all[split - 1].run, all[split].run, *worse);
  }
  return worst;
}

// Finds a row that the latest runs lack. It has not gone missing if most earlier runs lacked it
// too.
std::optional<Change> find_absence(const RowHistory& row) {
  if (row.rules.metric.is_optional()) return std::nullopt;
  const std::string& name = row.rules.name;
  const auto last = std::find_if(row.runs.rbegin(), row.runs.rend(),
                                 [&](const RunDigest& run) { return run.find(name) != nullptr; });
  const auto is_asked = [&](const RunDigest& run) { return !run.left_out(name, *last); };
  const auto timed = std::ranges::count_if(
      row.runs, [&](const RunDigest& run) { return run.find_timed(name) != nullptr; });
  const auto lacking = std::find_if(last.base(), row.runs.end(), is_asked);
  if (lacking == row.runs.end() ||
      2 * timed <= std::count_if(row.runs.begin(), last.base(), is_asked))
    return std::nullopt;
  return row.change(
      Change::Kind::absence, last.base() - 1 - row.runs.begin(), lacking - row.runs.begin(),
      {Verdict::missing, Gate::fail, "is absent or skipped from then on", Rule::missing});
}

}  // namespace graphbench
