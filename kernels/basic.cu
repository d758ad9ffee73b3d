#include "kernels/basic.h"

namespace graphbench::kernels {
namespace {

constexpr long long kLatchLimitCycles = 3'000'000'000;

__global__ void empty_kernel() {}

__global__ void checked_kernel(CheckedNode self) {
  const volatile unsigned* runs = self.runs;
  const unsigned needed = runs[self.node] + self.lead;
  for (unsigned i = 0; i < self.awaited_count; ++i) {
    if (runs[self.awaited[i]] < needed) atomicAdd(self.order_violations, 1U);
  }
  atomicAdd(&self.runs[self.node], 1U);
}

struct LatchArgument {
  volatile LatchState* state;
};

__global__ void latch_kernel(LatchArgument argument) {
  volatile LatchState* state = argument.state;
  const long long begin = clock64();
  while (state->released == 0) {
    if (clock64() - begin > kLatchLimitCycles) {
      state->timed_out = 1;
      return;
    }
  }
}

}  // namespace

KernelCall empty() {
  return KernelCall(empty_kernel);
}

KernelCall checked(const CheckedNode& node) {
  return {checked_kernel, node};
}

KernelCall latch(volatile LatchState* state) {
  return {latch_kernel, LatchArgument{state}};
}

}  // namespace graphbench::kernels
