#include "kernels/loop_device.h"

namespace graphbench::kernels {
namespace {

constexpr unsigned kOutOfTurn = ~0U;

struct Step {
  LoopState* state;
  unsigned index;
};

__global__ void step_kernel(Step self) {
  self.state->step = self.state->step == self.index ? self.index + 1 : kOutOfTurn;
}

__global__ void trip_kernel(Loop loop) {
  end_trip(loop);
}

}  // namespace

KernelCall loop_step(const Loop& loop, unsigned index) {
  return {step_kernel, Step{loop.state, index}};
}

KernelCall loop_trip(const Loop& loop) {
  return {trip_kernel, loop};
}

}  // namespace graphbench::kernels
