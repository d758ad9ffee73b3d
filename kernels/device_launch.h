#pragma once

#include <cuda_runtime_api.h>

#include "kernels/loop.h"

/// Kernels that launch graphs. A launch that fails leaves its cudaError_t in `error`.
namespace graphbench::kernels {

struct DeviceLaunch {
  cudaGraphExec_t graph;
  /// Whether the graph starts once the launching graph has ended. If not, it starts at once ("fire
  /// and forget").
  bool as_tail;
  int* error;
};

KernelCall launch_graph(const DeviceLaunch& launch);

/// Ends a trip, and has its own graph launched again if another follows.
KernelCall relaunching_trip(const Loop& loop, int* error);

}  // namespace graphbench::kernels
