#pragma once

#include "kernels/kernel_call.h"

namespace graphbench::kernels {

KernelCall empty();

/// One node's view of the run counts of a graph. All pointers are to device memory.
struct CheckedNode {
  unsigned* runs;  ///< by node
  unsigned* order_violations;
  unsigned node;
  /// Nodes that must have run at least `lead` more times than this one when it begins.
  const unsigned* awaited;
  unsigned awaited_count;
  unsigned lead;
};

/// Counts the node's run, and a violation if it began too early.
KernelCall checked(const CheckedNode& node);

/// In mapped host memory.
struct LatchState {
  unsigned released;
  unsigned timed_out;
};

/// Holds its stream until the host sets `released`, or for one to a few seconds at most.
KernelCall latch(volatile LatchState* state);

}  // namespace graphbench::kernels
