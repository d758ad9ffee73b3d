#pragma once

#include <string_view>
#include <vector>

namespace graphbench::worker {

/// The edges of a graph, and how it is made. Every node comes after its parents.
struct Topology {
  /// Every style but `plain` is a chain.
  enum class Style {
    plain,
    decoder,   ///< distinct kernels with large arguments
    children,  ///< every ten nodes are a child graph
    pdl,       ///< the edges are programmatic, so that a node may start before its parent ends
  };

  std::vector<std::vector<unsigned>> parents;
  Style style = Style::plain;

  [[nodiscard]] unsigned size() const { return static_cast<unsigned>(parents.size()); }
  /// The nodes that have no children.
  [[nodiscard]] std::vector<unsigned> sinks() const;
};

/// A graph of exactly `nodes` kernels. docs/benchmarks.md describes the shapes.
Topology make_topology(std::string_view shape, unsigned nodes);

}  // namespace graphbench::worker
