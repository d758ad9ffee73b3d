// Prints the figures of docs/statistics.md and docs/sweeps.md for an archive of unchanged runs, or
// of the two files of an unchanged `ab`.
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "tests/harness/simulated_series.h"

namespace graphbench::test {
namespace {

void print_tally(const std::string& title, const Tally& tally) {
  fmt::print("{:<52} {:6} cases: exit 1 {:5.1f}%, exit 3 {:5.1f}%\n", title, tally.comparisons,
             100 * tally.failed_share(), 100 * tally.not_judged_share());
}

void print_alarms(const std::string& title, const Outcomes& outcomes) {
  print_tally(title, outcomes.whole);
  for (const auto& [name, tally] : outcomes.by_row) {
    if (tally.failed + tally.not_judged > 0) print_tally("    " + name, tally);
  }
}

void print_catches(const std::string& title, const Outcomes& outcomes) {
  print_tally(title, outcomes.rows);
  const auto share = [](const auto& entry) { return entry.second.failed_share(); };
  const auto worst = std::ranges::min_element(outcomes.by_row, {}, share);
  fmt::print("    {} of {} rows at 90% or more; the worst is {} at {:.0f}%\n",
             std::ranges::count_if(outcomes.by_row,
                                   [&](const auto& entry) { return share(entry) >= 0.9; }),
             outcomes.by_row.size(), worst->first, 100 * share(*worst));
}

bool is_tested(const Metric& metric) {
  return metric.gating == Gating::threshold;
}

bool is_steady(const Metric& metric) {
  return is_tested(metric) && metric.stage == Stage::steady;
}

void study_repeats(const std::vector<Runs>& runs) {
  for (const std::size_t baseline : {1, 3}) {
    if (baseline >= runs.size()) break;
    fmt::print("\nBaselines of {} of the {} runs\n", baseline, runs.size());
    const auto with = [&](const Planted& planted) {
      return compare_repeats(runs, planted, baseline);
    };
    print_alarms("Unchanged", with({}));
    print_tally("Device-paced row, unchanged, threshold 1%", with({is_device_paced, 1, 0.01}).rows);
    print_catches("Device-paced row, 2% slower, threshold 1%", with({is_device_paced, 1.02, 0.01}));
    print_catches("Device-paced row, 10% slower", with({is_device_paced, 1.1}));
    print_catches("Steady host-bound row, 10% slower",
                  with({.applies = is_steady_on_host, .factor = 1.1, .parts = kPlantedParts}));
    print_catches("Steady host-bound row, 15% slower",
                  with({.applies = is_steady_on_host, .factor = 1.15, .parts = kPlantedParts}));
    print_catches("Capture, instantiation or launch, 30% slower",
                  with({.applies = is_driver_call, .factor = 1.3, .parts = kPlantedParts}));
    print_catches("Any row, 50% slower",
                  with({.applies = is_tested, .factor = 1.5, .parts = kPlantedParts}));
    print_tally("All host-bound rows, 25% slower", with({is_host_bound, 1.25}).whole);
  }
  fmt::print("\n");
  print_tally("Any row, slower by what a pass would have caught", try_detectable_slowdowns(runs));
  for (std::size_t length = 3; length <= runs.size(); ++length) {
    print_tally(fmt::format("History of {}, unchanged", length),
                judge_repeats_as_histories(runs, length).whole);
  }
  print_tally("History of 3, steady host-bound row 15% slower",
              judge_repeats_as_histories(
                  runs, 3, {.applies = is_steady_on_host, .factor = 1.15, .parts = kPlantedParts})
                  .rows);
}

/// An `ab` whose rounds are drawn, for each row, from the real ones, with the sides swapped at
/// random. It gives open rows more rounds as `ab` does. A round that is drawn twice makes a row
/// look steadier than it is, so this overstates false alarms.
Comparison simulate_ab(const std::vector<Runs>& real, const Planted& planted, int seed) {
  constexpr std::size_t kFirstLook = 10;
  constexpr std::size_t kMostRounds = 29;
  std::mt19937 random(seed);
  std::vector<Runs> sides = real;
  for (Runs& side : sides) {
    side.context[kFirstLookKey] = std::to_string(kFirstLook);
    for (Series& series : side.series) series.samples.clear();
  }
  std::set<std::string> open;
  for (std::size_t round = 1;; ++round) {
    for (std::size_t row = 0; row < sides[0].series.size(); ++row) {
      // Every row draws, so that two versions of the method meet the same rounds.
      const std::size_t drawn = random() % real[0].series[row].samples.size();
      const std::size_t swap = random() % 2;
      if (round > kFirstLook && !open.contains(sides[0].series[row].name)) continue;
      for (std::size_t side = 0; side < 2; ++side) {
        Sample sample = real[side ^ swap].series.at(row).samples.at(drawn);
        if (sample.counters.contains(kPairCounter))
          sample.counters[kPairCounter] = static_cast<double>(round);
        sides[side].series[row].samples.push_back(sample);
      }
    }
    if (round < kFirstLook) continue;
    Runs slowed = sides[1];
    planted.apply(slowed);
    Comparison comparison = compare(sides[0], slowed, {});
    open = rows_to_repeat(comparison);
    if (open.empty() || round == kMostRounds) return comparison;
  }
}

void study_ab(const std::vector<Runs>& real) {
  std::map<std::size_t, int> by_unsettled_rows;
  const auto with = [&](const Planted& planted, int trials) {
    Runs any = real[1];
    const std::set<std::string> slowed = planted.apply(any);
    Outcomes outcomes;
    for (int trial = 0; trial < trials; ++trial) {
      const Comparison comparison = simulate_ab(real, planted, trial);
      outcomes.add(comparison, slowed);
      if (!planted.applies) ++by_unsettled_rows[rows_to_repeat(comparison).size()];
    }
    return outcomes;
  };
  print_alarms("Simulated, unchanged", with({}, 300));
  for (const auto& [rows, trials] : by_unsettled_rows)
    fmt::print("    {} left {} rows unsettled\n", trials, rows);
  print_catches("Simulated, steady row 3% slower, threshold 1%", with({is_steady, 1.03, 0.01}, 20));
  print_catches("Simulated, steady row 10% slower", with({is_steady, 1.1}, 20));
}

void print_searches(const std::string& title, const SearchTally& tally) {
  fmt::print("{:<52} {:6} searches: right {:5.1f}%, wrong {:4.1f}%, {:.0f} processes\n", title,
             tally.searches, 100 * tally.right_share(), 100.0 * tally.wrong / tally.searches,
             tally.mean_processes());
}

void study_sweeps(const std::vector<Runs>& runs) {
  std::mt19937 random(1);
  fmt::print("\nSweeps and bisections\n");
  if (runs.size() > 2) {
    Tally sweeps;
    for (int trial = 0; trial < 200; ++trial) sweeps.add(sweep_unchanged(runs, random).gate);
    print_tally(fmt::format("Sweep of {} set-ups, unchanged", runs.size()), sweeps);
  }
  for (const bool is_fix : {false, true}) {
    SearchTally crashes;
    search_crashes(1.0 / 3, is_fix, 1000, random, crashes);
    print_searches(fmt::format("A crash one time in three {}", is_fix ? "ends" : "begins"),
                   crashes);
  }
  SearchTally all;
  for (const Series& row : runs.front().series) {
    if (!is_steady(row.metric) || row.metric.unit != Unit::time) continue;
    SearchTally own;
    search_slowdowns(runs, row.name, 1.1, 40, random, own);
    if (own.right_share() < 0.9) print_searches("    " + row.name, own);
    all = {all.searches + own.searches, all.right + own.right, all.wrong + own.wrong,
           all.processes + own.processes};
  }
  print_searches("A steady row gets 10% slower", all);
}

}  // namespace
}  // namespace graphbench::test

int main(int argc, char** argv) {
  using namespace graphbench;
  try {
    std::vector<std::string> arguments(argv + 1, argv + argc);
    const bool sorts = std::erase(arguments, "--sort-by-speed") > 0;
    if (arguments.empty() || arguments.size() > 2)
      throw std::invalid_argument("usage: verdict_study [--sort-by-speed] ARCHIVE [FILTER]");
    std::vector<Run> runs = test::read_archive(arguments[0]);
    const NameFilter filter(arguments.size() > 1 ? arguments[1] : "");
    for (Run& run : runs)
      std::erase_if(run.series, [&](const Series& row) { return !filter.matches(row.name); });
    if (sorts) runs = test::sorted_by_host_speed(std::move(runs));
    const bool is_of_ab = runs.size() == 2 && runs.front().context.contains(kInterleavedKey);
    is_of_ab ? test::study_ab(runs) : test::study_repeats(runs);
    test::study_sweeps(runs);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
