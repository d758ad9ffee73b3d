#include "bench/worker/control.h"

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <vector>

#include "support/clock.h"
#include "support/descriptive.h"

namespace graphbench::worker {
namespace {

constexpr int kPasses = 7;
constexpr int kStepsPerPass = 50;

using Table = std::array<std::uint32_t, 1024>;

/// Independent operations, like driver code, slow down when another thread shares the core. A
/// single dependent chain would not notice.
void step(Table& table) {
  for (std::uint32_t& entry : table) {
    entry = entry * 2654435761U + 1;
    benchmark::DoNotOptimize(entry);
  }
  benchmark::DoNotOptimize(getppid());
  benchmark::DoNotOptimize(monotonic_now());
}

}  // namespace

double time_control_us() {
  Table table{};
  std::vector<double> passes;
  for (int pass = 0; pass < kPasses; ++pass) {
    const Nanoseconds begin = monotonic_now();
    for (int i = 0; i < kStepsPerPass; ++i) step(table);
    passes.push_back(static_cast<double>(monotonic_now() - begin) / kMicrosecond);
  }
  return median(passes);
}

}  // namespace graphbench::worker
