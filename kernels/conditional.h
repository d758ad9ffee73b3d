#pragma once

#include <cuda_runtime_api.h>

#include "kernels/loop.h"

/// Kernels that set the conditions of conditional nodes.
namespace graphbench::kernels {

using Condition = cudaGraphConditionalHandle;

/// Ends a trip, and sets a WHILE node's condition to whether another follows.
KernelCall while_trip(const Loop& loop, Condition condition);

/// Sets a condition to 1, to start an inner loop again. A condition's default value is applied only
/// once in each launch.
KernelCall arm(Condition condition);

/// Lives in device memory, and must be zeroed before the first decision.
struct BranchState {
  unsigned decisions;
  unsigned branches_run;
  /// 1 + the branch that must run before the next decision, or 0 for none.
  unsigned awaited;
  unsigned mistakes;
};

struct Decision {
  BranchState* state;
  Condition condition;
  bool sets_condition;
  unsigned value;
  unsigned awaited;
};

KernelCall decide(const Decision& decision);

struct Branch {
  BranchState* state;
  Condition condition;
  /// Set for the body of a WHILE node, so that the body runs only once.
  bool clears_condition;
  unsigned index;
};

KernelCall take_branch(const Branch& branch);

}  // namespace graphbench::kernels
