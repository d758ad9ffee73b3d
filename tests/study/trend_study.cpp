// Prints the tables of docs/statistics.md for history and fleet.
#include <fmt/format.h>

#include <cmath>

#include "tests/harness/trend_trials.h"

namespace graphbench::test {
namespace {

using Experiments = std::vector<std::pair<const char*, TrendTrials>>;

void print_table(const char* heading, const Experiments& experiments,
                 const std::function<double(const TrendTrials&)>& rate) {
  fmt::print("| {} | 12 rows | 204 rows |\n| --- | --: | --: |\n", heading);
  for (auto [title, trials] : experiments) {
    const double small = rate(trials);
    trials.copies = 17;
    fmt::print("| {} | {:.1f}% | {:.1f}% |\n", title, 100 * small, 100 * rate(trials));
  }
  fmt::print("\n");
}

auto from_run(std::size_t first, double factor) {
  return [=](std::size_t run) { return run >= first ? factor : 1; };
}

void print_tables() {
  const Noise noise("steady.csv");
  const Noise other("steady_other_h200.csv");
  print_table("`history`",
              {{"False alarms, 5 runs", {5}},
               {"False alarms, 20 runs", {20}},
               {"False alarms, 60 runs", {60}},
               {"10% step half way through 20 runs", {20, 1, from_run(10, 1.1)}},
               {"20% step half way through 20 runs", {20, 1, from_run(10, 1.2)}},
               {"20% step in the last of 20 runs", {20, 1, from_run(19, 1.2)}},
               {"Creep of 1% a run for 20 runs",
                {20, 1, [](std::size_t run) { return std::pow(1.01, run); }}}},
              [&](const TrendTrials& trials) { return history_alarm_rate(noise, trials); });
  print_table("`fleet`",
              {{"False alarms, 4 nodes", {4}},
               {"False alarms, 30 nodes", {30}},
               {"One of 4 nodes twice as slow", {4, 1, from_run(3, 2)}},
               {"One of 30 nodes twice as slow", {30, 1, from_run(29, 2)}}},
              [&](const TrendTrials& trials) { return fleet_alarm_rate(noise, other, trials); });
}

}  // namespace
}  // namespace graphbench::test

int main() {
  try {
    graphbench::test::print_tables();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
