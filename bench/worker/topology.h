#pragma once

#include <string_view>
#include <vector>

namespace graphbench::worker {

/// The edges of a graph. Every node comes after its parents.
struct Topology {
  std::vector<std::vector<unsigned>> parents;

  [[nodiscard]] unsigned size() const { return static_cast<unsigned>(parents.size()); }
  /// The nodes that have no children.
  [[nodiscard]] std::vector<unsigned> sinks() const;
};

/// A graph of exactly `nodes` nodes. docs/benchmarks.md describes the shapes.
Topology make_topology(std::string_view shape, unsigned nodes);

}  // namespace graphbench::worker
