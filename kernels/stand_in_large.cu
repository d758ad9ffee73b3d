// A module of its own, because drivers before CUDA 12.1 cannot load such arguments.
#include "kernels/stand_in_device.h"

namespace graphbench::kernels {

void* large_stand_in(std::size_t argument_bytes) {
  return stand_in_among<5120, 6144, 8192, 12288, 16384, 24576, kMostArgumentBytes>(argument_bytes);
}

}  // namespace graphbench::kernels
