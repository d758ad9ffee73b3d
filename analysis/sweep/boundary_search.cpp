#include "analysis/sweep/boundary_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace graphbench::sweep {
namespace {

// These are logarithms of odds. The first is low, because the confirmation undoes a mistake made on
// the way.
constexpr double kOddsToMoveOn = 2;
constexpr double kOddsToName = 5.3;
constexpr double kOddsToContradict = 7;

}  // namespace

double BoundarySearch::odds(std::size_t setup) const {
  return symptom_.weigh(trials_.runs(), setup).log_odds;
}

bool BoundarySearch::can_try(std::size_t setup) const {
  constexpr int kMostMisses = 3;
  const std::size_t most_trials = symptom_.is_timed() ? 20 : 80;
  const Run& run = trials_.runs()[setup];
  const Series& series = series_named(run, symptom_.scheduled_row);
  return misses_[setup] < kMostMisses && !run.context.contains(kUnloadableKey) &&
         series.count(Outcome::skipped) == 0 && !has_faulted_gpu(series) &&
         symptom_.weigh(trials_.runs(), setup).trials < most_trials;
}

int BoundarySearch::side_of(std::size_t setup) const {
  if (trials_.runs()[setup].context.contains(kUnloadableKey)) return 0;
  const double found = odds(setup);
  if (found == 0 || (std::abs(found) < kOddsToMoveOn && can_try(setup))) return 0;
  return found > 0 ? 1 : -1;
}

BoundarySearch::Bracket BoundarySearch::bracket() const {
  Bracket found{ends_.first, ends_.first + 1};
  for (; found.after < ends_.last; ++found.after) {
    const int side = side_of(found.after);
    if (side > 0) break;
    if (side < 0) found.before = found.after;
  }
  return found;
}

void BoundarySearch::try_once(std::size_t setup) {
  const std::size_t before = symptom_.weigh(trials_.runs(), setup).trials;
  trials_.run(symptom_.is_timed() ? std::vector{ends_.first, setup} : std::vector{setup},
              {symptom_.scheduled_row});
  const bool has_missed = symptom_.weigh(trials_.runs(), setup).trials == before;
  misses_[setup] = has_missed ? misses_[setup] + 1 : 0;
}

void BoundarySearch::try_until(std::size_t setup, double wanted_odds) {
  while (std::abs(odds(setup)) < wanted_odds && can_try(setup)) try_once(setup);
}

bool BoundarySearch::narrow(const Bracket& around) {
  std::vector<std::size_t> open;
  for (std::size_t setup = around.before + 1; setup < around.after; ++setup) {
    if (can_try(setup)) open.push_back(setup);
  }
  if (!open.empty()) try_until(open[open.size() / 2], kOddsToMoveOn);
  return !open.empty();
}

void BoundarySearch::check_side(std::size_t from, std::size_t to, int side) {
  constexpr std::size_t kSpotChecks = 4;
  std::vector<std::size_t> untried;
  for (std::size_t setup = from; setup < to; ++setup) {
    if (odds(setup) == 0 && can_try(setup)) untried.push_back(setup);
  }
  // Spot checks stop once the row has faulted the GPU on this side, so as not to fault it again
  // only for a check.
  const auto has_side_faulted = [&] {
    // The range is widened by one each way, to include the end and the boundary's neighbour.
    return std::ranges::any_of(
        std::span(trials_.runs()).subspan(from - 1, to - from + 2),
        [&](const Run& run) { return has_faulted_gpu(series_named(run, symptom_.scheduled_row)); });
  };
  const std::size_t checks = std::min(kSpotChecks, untried.size());
  for (std::size_t check = 0; check < checks && !has_side_faulted(); ++check)
    try_once(untried[(2 * check + 1) * untried.size() / (2 * checks)]);
  for (std::size_t setup = from; setup < to; ++setup) {
    const auto is_doubtful = [&] {
      const double agreement = side * odds(setup);
      return agreement < 0 && agreement > -kOddsToContradict;
    };
    while (is_doubtful() && can_try(setup)) try_once(setup);
  }
}

BoundarySearch::Found BoundarySearch::confirm(const Bracket& around) {
  Found found{{around.before, around.after, symptom_.is_fix, {symptom_.row}}};
  for (std::size_t setup = around.after + 1; setup < ends_.last; ++setup) {
    if (side_of(setup) < 0 && odds(setup) <= -kOddsToContradict) found.reverted.push_back(setup);
  }
  if (!symptom_.is_timed()) {
    const Evidence before = symptom_.weigh(trials_.runs(), around.before);
    const Evidence after = symptom_.weigh(trials_.runs(), around.after);
    found.is_confirmed = std::min(-before.log_odds, after.log_odds) >= kOddsToName;
    found.boundary.evidence = fmt::format("{}, and {} in its neighbour", after.text, before.text);
    return found;
  }
  constexpr int kRoundsForALook = 8;
  constexpr int kLooks = 3;
  std::vector<Run> fresh(2);
  Confirmation confirmation;
  for (int look = 0; look < kLooks && !confirmation.is_final; ++look) {
    for (int round = 0; round < kRoundsForALook; ++round)
      trials_.run({around.before, around.after}, {symptom_.scheduled_row}, &fresh);
    confirmation = symptom_.confirm(fresh[0], fresh[1]);
  }
  found.is_confirmed = confirmation.is_confirmed;
  found.boundary.evidence = confirmation.text;
  return found;
}

BoundarySearch::Found BoundarySearch::run() {
  std::optional<Bracket> checked;
  for (;;) {
    const Bracket around = bracket();
    if (narrow(around)) continue;
    // The side that has the symptom is tried first, because its trials show how often the symptom
    // occurs.
    try_until(symptom_.is_fix ? around.before : around.after, kOddsToName);
    try_until(symptom_.is_fix ? around.after : around.before, kOddsToName);
    if (bracket() != around) continue;
    if (checked == around) return confirm(around);
    check_side(ends_.first + 1, around.before, -1);
    check_side(around.after + 1, ends_.last, 1);
    checked = around;
  }
}

}  // namespace graphbench::sweep
