#pragma once

#include "kernels/conditional.h"

namespace graphbench::kernels {

struct SleepingTrip {
  unsigned* runs;
  Condition condition;
};

/// Sleeps for about 1 ms, counts its run, and ends its WHILE loop.
KernelCall sleeping_trip(const SleepingTrip& trip);

}  // namespace graphbench::kernels
