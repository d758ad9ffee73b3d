#include "kernels/mix.h"

namespace graphbench::kernels {
namespace {

__global__ void mix_kernel(Mix self) {
  *self.result = self.factor * *self.first + *self.second;
}

}  // namespace

KernelCall mix(const Mix& step) {
  return {mix_kernel, step};
}

}  // namespace graphbench::kernels
