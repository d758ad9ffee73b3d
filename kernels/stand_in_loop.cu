// A module of its own, because drivers before CUDA 12.4 cannot load cudaGraphSetConditional.
#include "kernels/stand_in_device.h"

namespace graphbench::kernels {
namespace {

__global__ void trip_stand_in_kernel(TripStandIn self) {
  if (!run_stand_in(self.stand_in)) return;
  const unsigned made = *self.trip + 1;
  const bool goes_on = made < self.trips;
  *self.trip = goes_on ? made : 0;
  cudaGraphSetConditional(self.condition, goes_on ? 1 : 0);
}

__global__ void arm_kernel(cudaGraphConditionalHandle condition) {
  cudaGraphSetConditional(condition, 1);
}

}  // namespace

void* trip_stand_in() {
  return reinterpret_cast<void*>(trip_stand_in_kernel);
}

void* arming_kernel() {
  return reinterpret_cast<void*>(arm_kernel);
}

}  // namespace graphbench::kernels
