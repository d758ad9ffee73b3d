// Prints the tables of docs/statistics.md. Arguments: the standard suite's numbers of rows without
// and with a profiler.
#include <fmt/format.h>

#include "tests/harness/noise.h"

namespace graphbench::test {
namespace {

void print_interleaved(const Noise& noise, SuiteSize suite) {
  fmt::print("| Interleaved | Samples a side | 12 rows | {} rows |\n| --- | --- | --: | --: |\n",
             suite.unprofiled + suite.profiled);
  const std::vector<std::pair<const char*, Trials>> experiments = {
      {"False alarms", {.samples = 5}},
      {"False alarms", {.samples = 10}},
      {"False alarms", {.samples = 20}},
      {"False alarms", {.samples = 10, .extra_rounds = true}},
      {"20% slowdown caught", {.samples = 10, .slowdown = 1.2}},
      {"10% slowdown caught", {.samples = 10, .slowdown = 1.1}},
      {"10% slowdown caught", {.samples = 20, .slowdown = 1.1}},
      {"10% slowdown caught", {.samples = 10, .slowdown = 1.1, .extra_rounds = true}}};
  for (auto [title, trials] : experiments) {
    trials.count = 4000;
    const double small = alarm_rate(noise, trials);
    trials.suite = suite;
    fmt::print("| {} | {}{} | {:.1f}% | {:.1f}% |\n", title, trials.samples,
               trials.extra_rounds ? ", with `ab`'s extra rounds" : "", 100 * small,
               100 * alarm_rate(noise, trials));
  }
}

void print_separate(const Noise& noise) {
  fmt::print("\n| Not interleaved | Comparisons | Exit 1 | Exit 3 |\n| --- | --: | --: | --: |\n");
  const auto print = [](const char* title, const Tally& tally) {
    fmt::print("| {} | {} | {} | {} |\n", title, tally.comparisons, tally.failed, tally.not_judged);
  };
  print("Back-to-back blocks of 10", compare_adjacent_blocks(noise, 10));
  print("Back-to-back blocks of 20", compare_adjacent_blocks(noise, 20));
  print("Back-to-back blocks of 10, start-up phases",
        compare_adjacent_blocks(Noise("init.csv"), 10));
  print("Two minutes apart, drifting host",
        compare_files(noise, Noise("steady_two_minutes_earlier.csv"), true));
  print("Another H200 machine", compare_files(noise, Noise("steady_other_h200.csv"), false));
}

}  // namespace
}  // namespace graphbench::test

int main(int argc, char** argv) {
  using namespace graphbench::test;
  try {
    if (argc != 3) throw std::invalid_argument("usage: noise_study UNPROFILED_ROWS PROFILED_ROWS");
    const Noise noise("steady.csv");
    print_interleaved(noise, {std::stoul(argv[1]), std::stoul(argv[2])});
    print_separate(noise);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
