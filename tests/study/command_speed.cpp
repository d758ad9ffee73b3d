// How long whole commands take: compare by the number of rows, at 20 samples a side, fleet by the
// number of standard runs, and listing a recording's rows by its graphs of 3,000 nodes.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <random>

#include "analysis/formats/run_writers.h"
#include "analysis/recording/recording_file.h"
#include "tests/harness/program.h"
#include "tests/harness/recordings.h"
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

void count_peak_memory(benchmark::State& state) {
  rusage usage{};
  check_system(getrusage(RUSAGE_CHILDREN, &usage), "getrusage");
  state.counters["peak_mib"] = static_cast<double>(usage.ru_maxrss) / 1024;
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
  count_peak_memory(state);
}

/// No two graphs share an operation, as when each is for another batch size.
std::string made_up_recording(std::int64_t graphs) {
  std::mt19937 random(1);
  Recording recording;
  RecordingBuilder builder(recording);
  for (std::int64_t number = 1; number <= graphs; ++number) {
    Skeleton skeleton =
        chain_of(std::vector<Operation>(3000, {.kind = NodeKind::kernel, .grid = {number, 1, 1}}));
    for (SkeletonNode& node : skeleton.nodes) {
      node.operation.kernel = static_cast<std::int64_t>(random() % 100);
      node.operation.argument_bytes = 8 * node.operation.kernel;
      node.duration_ns = static_cast<std::int64_t>(1000 + random() % 9000);
      if (!node.edges.empty()) node.edges[0] = {node.edges[0].parent, EdgePort::programmatic, true};
    }
    builder.add(skeleton, {.number = number, .launches = 10});
  }
  return recording_json(recording);
}

void replay_listing(benchmark::State& state) {
  const Scratch scratch;
  const std::string text = made_up_recording(state.range(0));
  const Arguments command = {kGraphbench, "--benchmark_list_tests",
                             "--replay=" + scratch.write("x.json", text)};
  while (state.KeepRunning()) {
    if (run_program(command).status != 0) state.SkipWithError("the recording was refused");
  }
  state.counters["file_mib"] = static_cast<double>(text.size()) / (1 << 20);
  count_peak_memory(state);
}

// First, since the peak of memory is that of all children so far.
BENCHMARK(fleet_command)->Arg(1000)->UseRealTime()->Iterations(3)->Unit(benchmark::kMillisecond);
BENCHMARK(replay_listing)->Arg(500)->UseRealTime()->Iterations(3)->Unit(benchmark::kMillisecond);

BENCHMARK(compare_command)
    ->Arg(1000)
    ->Arg(10000)
    ->UseRealTime()
    ->Iterations(3)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace graphbench::test

BENCHMARK_MAIN();
