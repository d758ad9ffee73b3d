#pragma once

#include "kernels/kernel_call.h"

namespace graphbench::kernels {

/// In device memory, zeroed before the first loop. A loop's last trip leaves it ready for the next.
struct alignas(16) LoopState {
  unsigned trip;  ///< trips made in the loop under way; 0 once it has ended
  unsigned total_trips;
  /// Steps that have run in the trip under way. One out of turn spoils it, and the trip with it.
  unsigned step;
  unsigned spoiled_trips;
};

struct Loop {
  LoopState* state;
  unsigned trips;
  /// The kernels of a trip that come before the one which ends it.
  unsigned steps;
};

KernelCall loop_step(const Loop& loop, unsigned index);

/// Ends one trip of a loop that something else repeats.
KernelCall loop_trip(const Loop& loop);

}  // namespace graphbench::kernels
