#pragma once

#include <cuda_runtime_api.h>

#include "kernels/loop.h"

/// Kernels that set the conditions of conditional nodes.
namespace graphbench::kernels {

using Condition = cudaGraphConditionalHandle;

/// Ends a trip, and sets a WHILE node's condition to whether another follows.
KernelCall while_trip(const Loop& loop, Condition condition);

/// Starts an inner loop anew; a condition's default value applies only once for each launch.
KernelCall arm(Condition condition);

/// In device memory, zeroed before the first decision.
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
  /// For a WHILE body, which then runs once.
  bool clears_condition;
  unsigned index;
};

KernelCall take_branch(const Branch& branch);

}  // namespace graphbench::kernels
