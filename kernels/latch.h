#pragma once

#include "kernels/kernel_call.h"

namespace graphbench::kernels {

/// Lives in mapped host memory.
struct LatchState {
  unsigned released;
  unsigned timed_out;
};

/// Holds its stream until the host sets `released`, or for one to a few seconds at most.
KernelCall latch(volatile LatchState* state);

}  // namespace graphbench::kernels
