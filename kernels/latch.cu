#include "kernels/latch.h"

namespace graphbench::kernels {
namespace {

constexpr long long kLimitCycles = 3'000'000'000;

struct LatchArgument {
  volatile LatchState* state;
};

__global__ void latch_kernel(LatchArgument self) {
  const long long begin = clock64();
  while (self.state->released == 0) {
    if (clock64() - begin > kLimitCycles) {
      self.state->timed_out = 1;
      return;
    }
  }
}

}  // namespace

KernelCall latch(volatile LatchState* state) {
  return {latch_kernel, LatchArgument{state}};
}

}  // namespace graphbench::kernels
