#pragma once

#include "kernels/kernel_call.h"

/// The kernels that graphs of any shape are made of.
namespace graphbench::kernels {

KernelCall empty();

struct Totals {
  unsigned order_violations;
  unsigned tags;
};

/// One node's view of the run counts of a graph. All pointers are to device memory. With null
/// `runs` the kernel does nothing, and is only there to carry its argument.
struct CheckedNode {
  unsigned* runs;  ///< by node
  Totals* totals;
  /// Nodes that must have run at least `lead` more times than this one when it begins.
  const unsigned* awaited;
  unsigned awaited_count;
  unsigned lead;
  unsigned node;
  /// Added to the totals at each run, which shows whether an update took effect.
  unsigned tag;
};

/// Counts the node's run, and a violation if it began too early.
KernelCall checked(const CheckedNode& node);

/// The same as one of twelve distinct kernels, by the node's number, with arguments of 48 to 1,024
/// bytes.
KernelCall decoder_step(const CheckedNode& node);

/// The same, but lets its successor launch at once, and then waits for its own predecessor to end.
KernelCall overlapping(const CheckedNode& node);

}  // namespace graphbench::kernels
