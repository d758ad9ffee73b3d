#include "kernels/marker.h"

extern "C" __global__ void gb7vxz2kwj9zq4x() {}

namespace graphbench::kernels {

KernelCall marker() {
  return KernelCall(gb7vxz2kwj9zq4x);
}

}  // namespace graphbench::kernels
