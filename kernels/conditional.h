#pragma once

#include <cuda_runtime_api.h>

#include "kernels/kernel_call.h"

namespace graphbench::kernels {

/// In device memory, zeroed before the first loop. A loop's last trip leaves it ready for the next.
struct LoopState {
  unsigned trip;  ///< trips made in the loop under way; 0 once it has ended
  unsigned total_trips;
  unsigned finished_loops;
};

struct Loop {
  LoopState* state;
  unsigned trips;
};

/// One trip of a loop that something else repeats.
KernelCall loop_trip(const Loop& loop);

/// One trip that also sets a WHILE node's condition, to zero after `trips` trips at the latest.
KernelCall while_trip(const Loop& loop, cudaGraphConditionalHandle condition);

}  // namespace graphbench::kernels
