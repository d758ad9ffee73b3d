// How long whole commands take: compare by the number of rows, at 20 samples a side, and fleet by
// the number of standard runs.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <random>

#include "analysis/formats/run_writers.h"
#include "tests/harness/program.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

std::string made_up_file(std::int64_t rows, unsigned seed) {
  std::mt19937 random(seed);
  std::lognormal_distribution<double> time(10, 0.05);
  Runs run = our_run({});
  for (std::int64_t row = 0; row < rows; ++row) {
    Series series = steady(
        "Graph/RoundTrip/shape:chain/nodes:" + std::to_string(row) + "/profiler:none", 1, 20);
    for (Sample& sample : series.samples) {
      sample = {.real_ns = time(random), .cpu_ns = time(random), .iterations = 500};
      for (const char* key : {kControlCounter, "max_us", "p99_us"})
        sample.counters[key] = time(random);
    }
    run.series.push_back(std::move(series));
  }
  return JsonWriter({}).write(run);
}

void compare_command(benchmark::State& state) {
  const Scratch scratch;
  const Arguments command = {kGraphbench, "compare", "--format=json",
                             scratch.write("base.json", made_up_file(state.range(0), 1)),
                             scratch.write("new.json", made_up_file(state.range(0), 2))};
  while (state.KeepRunning()) {
    if (run_program(command).status > 1) state.SkipWithError("compare gave no verdict");
  }
}

void fleet_command(benchmark::State& state) {
  const Scratch scratch;
  for (std::int64_t node = 0; node < state.range(0); ++node) {
    std::filesystem::copy_file(kStandardRun, scratch.path(std::to_string(node) + ".json"));
  }
  while (state.KeepRunning()) {
    if (run_program({kGraphbench, "fleet", scratch.path()}).status != 0)
      state.SkipWithError("fleet did not pass");
  }
  rusage usage{};
  check_system(getrusage(RUSAGE_CHILDREN, &usage), "getrusage");
  state.counters["peak_mib"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

// First, since the peak of memory is that of all children so far.
BENCHMARK(fleet_command)->Arg(1000)->UseRealTime()->Iterations(3)->Unit(benchmark::kMillisecond);

BENCHMARK(compare_command)
    ->Arg(1000)
    ->Arg(10000)
    ->UseRealTime()
    ->Iterations(3)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace graphbench::test

BENCHMARK_MAIN();
