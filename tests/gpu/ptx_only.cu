// Built with no SASS, so that the driver has to compile its long kernel.
#include <cuda_runtime.h>

namespace {

__device__ unsigned state;

__global__ void stir() {
  unsigned value = state;
#pragma unroll 8000
  for (unsigned step = 0; step < 8000; ++step) value = (value ^ (value >> 7U)) * (2 * step + 1);
  state = value;
}

}  // namespace

int main() {
  return cudaLaunchKernel(stir, 1, 1, nullptr) == cudaSuccess &&
                 cudaDeviceSynchronize() == cudaSuccess
             ? 0
             : 1;
}
