#include "kernels/stand_in_device.h"

namespace graphbench::kernels {

void* small_stand_in(std::size_t argument_bytes) {
  return stand_in_among<16, 32, 48, 64, 96, 128, 192, 256, 320, 384, 512, 640, 768, 1024, 1280,
                        1536, 1792, 2048, 2560, 3072, 3584, kMostSmallArgumentBytes>(
      argument_bytes);
}

}  // namespace graphbench::kernels
