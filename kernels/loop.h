#pragma once

#include "kernels/kernel_call.h"

namespace graphbench::kernels {

/// Lives in device memory, and must be zeroed before the first loop. A loop's last trip leaves it
/// ready for the next loop.
struct alignas(16) LoopState {
  unsigned trip;  ///< trips made in the loop under way; 0 once it has ended
  unsigned total_trips;
  /// How many steps have run in the current trip. A step that runs out of turn sets it to a value
  /// that makes the trip count as spoiled.
  unsigned step;
  unsigned spoiled_trips;
};

struct Loop {
  LoopState* state;
  unsigned trips;
  /// How many kernels run in a trip before the kernel that ends it.
  unsigned steps;
};

KernelCall loop_step(const Loop& loop, unsigned index);

/// Ends one trip of a loop that something else repeats.
KernelCall loop_trip(const Loop& loop);

}  // namespace graphbench::kernels
