// Built with no SASS, so that the driver has to compile its long kernel.
#include <cuda_runtime.h>

namespace {

__device__ unsigned state;

/// 2^kDepth steps of straight code.
template <unsigned kDepth>
__device__ __forceinline__ unsigned stirred(unsigned value) {
  if constexpr (kDepth == 0) {
    return (value ^ (value >> 7U)) * 2654435761U + 1;
  } else {
    return stirred<kDepth - 1>(stirred<kDepth - 1>(value));
  }
}

__global__ void stir() {
  state = stirred<12>(state);
}

}  // namespace

int main() {
  return cudaLaunchKernel(reinterpret_cast<const void*>(stir), 1, 1, nullptr) == cudaSuccess &&
                 cudaDeviceSynchronize() == cudaSuccess
             ? 0
             : 1;
}
