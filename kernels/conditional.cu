// A module of its own, because drivers before CUDA 12.4 cannot load cudaGraphSetConditional.
#include "kernels/conditional.h"

namespace graphbench::kernels {
namespace {

struct WhileLoop {
  Loop loop;
  cudaGraphConditionalHandle condition;
};

/// Returns whether the loop goes on.
__device__ bool make_trip(const Loop& loop) {
  LoopState state = *loop.state;
  ++state.total_trips;
  if (++state.trip >= loop.trips) {
    state.trip = 0;
    ++state.finished_loops;
  }
  *loop.state = state;
  return state.trip != 0;
}

__global__ void loop_trip_kernel(Loop loop) {
  make_trip(loop);
}

__global__ void while_trip_kernel(WhileLoop self) {
  cudaGraphSetConditional(self.condition, make_trip(self.loop) ? 1 : 0);
}

}  // namespace

KernelCall loop_trip(const Loop& loop) {
  return {loop_trip_kernel, loop};
}

KernelCall while_trip(const Loop& loop, cudaGraphConditionalHandle condition) {
  return {while_trip_kernel, WhileLoop{loop, condition}};
}

}  // namespace graphbench::kernels
