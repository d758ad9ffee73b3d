#pragma once

#include <cuda_runtime_api.h>

#include "kernels/loop.h"

namespace graphbench::kernels {

/// Returns whether the loop goes on, which is false after `trips` trips at the latest.
__device__ inline bool end_trip(const Loop& loop) {
  LoopState state = *loop.state;
  ++state.total_trips;
  if (state.step != loop.steps) ++state.spoiled_trips;
  state.step = 0;
  if (++state.trip >= loop.trips) state.trip = 0;
  *loop.state = state;
  return state.trip != 0;
}

}  // namespace graphbench::kernels
