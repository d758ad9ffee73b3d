// A module for the driver API to load. The build sets MODULE_KERNELS, its number of kernels.
#include <utility>

#ifndef MODULE_KERNELS
#define MODULE_KERNELS 1
#endif

extern "C" {

// The counter is a variable of the module, so that timing a start needs no allocation.
__device__ unsigned graphbench_runs;

__global__ void graphbench_kernel() {
  atomicAdd(&graphbench_runs, 1U);
}
}

// The other kernels are never launched. Each adds a different amount, so that no two are merged.
template <unsigned kAmount>
__global__ void filler() {
  atomicAdd(&graphbench_runs, kAmount + 2);
}

template <unsigned... kAmounts>
void instantiate_fillers(std::integer_sequence<unsigned, kAmounts...> /*amounts*/) {
  (static_cast<void>(filler<kAmounts>), ...);
}

void instantiate_fillers() {
  instantiate_fillers(std::make_integer_sequence<unsigned, MODULE_KERNELS - 1>());
}
