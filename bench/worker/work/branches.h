#pragma once

#include "bench/worker/work/graph_building.h"
#include "kernels/conditional.h"

namespace graphbench::worker {

/// A chain of decisions, each a kernel that sets a condition and then a conditional node with one
/// kernel in each body. The device checks that the right body runs before the next decision.
class Branches {
 public:
  enum class Kind {
    plain,  ///< no conditional node: the body follows its decision as an ordinary kernel
    if_node,
    if_else,
    switch_node,
    while_node,  ///< a loop of one trip
  };

  struct Plan {
    Kind kind = Kind::plain;
    unsigned count = 1;
    /// The value of each condition: true or false, or the branch of a SWITCH.
    unsigned value = 1;
    unsigned bodies = 1;
  };

  /// Throws Unsupported if CUDA is too old for the kind.
  explicit Branches(Plan plan);

  [[nodiscard]] Graph build() const;
  /// Throws FailureError unless every decision was made and followed in each of the launches.
  void verify(unsigned launches) const;

 private:
  /// The body that the value selects, if any.
  [[nodiscard]] std::optional<unsigned> taken_body() const;

  Plan plan_;
  DeviceArray<kernels::BranchState> state_{1};
};

}  // namespace graphbench::worker
