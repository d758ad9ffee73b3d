#pragma once

#include <algorithm>
#include <array>

#include "kernels/checked_node_device.h"
#include "kernels/stand_in.h"

namespace graphbench::kernels {

/// Returns whether this is the thread that did the work.
__device__ inline bool run_stand_in(const StandIn& self) {
  if ((threadIdx.x | threadIdx.y | threadIdx.z | blockIdx.x | blockIdx.y | blockIdx.z) != 0)
    return false;
#if __CUDA_ARCH__ >= 900
  // These do nothing unless an edge is programmatic.
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  const long long begin = clock64();
  while (clock64() - begin < self.cycles) {
  }
  if (self.checked != nullptr) {
    CheckedNode checked = *self.checked;
    checked.tag = self.tag;
    check_in(checked);
  }
  return true;
}

template <std::size_t kBytes>
union PaddedStandIn {
  StandIn stand_in;
  std::array<char, kBytes> bytes;
};

template <std::size_t kBytes>
__global__ void stand_in_kernel(PaddedStandIn<kBytes> self) {
  run_stand_in(self.stand_in);
}

/// Returns the kernel for the first of the sizes that is large enough, or else for the last.
template <std::size_t... kBytes>
void* stand_in_among(std::size_t argument_bytes) {
  const std::array sizes = {kBytes...};
  const std::array kernels = {reinterpret_cast<void*>(stand_in_kernel<kBytes>)...};
  return kernels[std::lower_bound(sizes.begin(), sizes.end() - 1, argument_bytes) - sizes.begin()];
}

}  // namespace graphbench::kernels
