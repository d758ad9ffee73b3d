#pragma once

namespace graphbench::kernels {

struct Totals {
  unsigned order_violations;
  unsigned tags;
};

/// One node's view of the run counts of a graph. All pointers are to device memory. With null
/// `runs` the kernel does nothing, and is only there to carry its argument.
struct CheckedNode {
  unsigned* runs;  ///< the run count of each node
  Totals* totals;
  /// Nodes that must have run at least `lead` more times than this one when it begins.
  const unsigned* awaited;
  unsigned awaited_count;
  unsigned lead;
  unsigned node;
  /// Added to the totals at each run, which shows whether an update took effect.
  unsigned tag;
};

}  // namespace graphbench::kernels
