#include <graphbench.h>

namespace {

__device__ unsigned steps_run;

__global__ void step() {
  ++steps_run;
}

void three_steps(graphbench::Bench& bench) {
  using graphbench::Bench;
  const unsigned launches = bench.time_captured([&] {
    for (int i = 0; i < 3; ++i)
      Bench::check(cudaLaunchKernel(step, 1, 1, nullptr, 0, bench.stream()));
  });
  unsigned counted = 0;
  Bench::check(cudaMemcpyFromSymbol(&counted, steps_run, sizeof counted));
  Bench::check_count("steps", counted, 3ULL * launches);
}

const graphbench::Benchmark benchmark("Mine/ThreeSteps", three_steps);

}  // namespace
