#include "bench/worker/work/topology.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>
#include <string>

namespace graphbench::worker {
namespace {

using Parents = std::vector<unsigned>;

// Each of these functions gives the parents of a node, which must not be the first.

Parents in_chain(unsigned node, unsigned /*nodes*/) {
  return {node - 1};
}

Parents in_four_chains(unsigned node, unsigned /*nodes*/) {
  constexpr unsigned kChains = 4;
  return node < kChains ? Parents{} : Parents{node - kChains};
}

Parents in_fan(unsigned node, unsigned nodes) {
  if (node + 1 < nodes || nodes == 2) return {0};
  Parents middle(nodes - 2);
  std::iota(middle.begin(), middle.end(), 1);
  return middle;
}

/// Every third node joins the two before it, and forks to the two after it.
Parents in_diamonds(unsigned node, unsigned /*nodes*/) {
  return node % 3 == 0 ? Parents{node - 2, node - 1} : Parents{node - node % 3};
}

struct Shape {
  std::string_view name;
  Parents (*parents_of)(unsigned node, unsigned nodes);
  Topology::Style style = Topology::Style::plain;
};

constexpr std::array kShapes = {
    Shape{"chain", in_chain},
    Shape{"parallel", in_four_chains},
    Shape{"fan", in_fan},
    Shape{"diamonds", in_diamonds},
    Shape{"decoder", in_chain, Topology::Style::decoder},
    Shape{"children", in_chain, Topology::Style::children},
    Shape{"pdl", in_chain, Topology::Style::pdl},
};

}  // namespace

std::vector<unsigned> Topology::sinks() const {
  std::vector<bool> has_child(size());
  for (const auto& of_node : parents) {
    for (const unsigned parent : of_node) has_child[parent] = true;
  }
  std::vector<unsigned> childless;
  for (unsigned node = 0; node < size(); ++node) {
    if (!has_child[node]) childless.push_back(node);
  }
  return childless;
}

Topology make_topology(std::string_view shape, unsigned nodes) {
  const auto* found = std::ranges::find(kShapes, shape, &Shape::name);
  if (found == kShapes.end()) throw std::logic_error("unknown shape: " + std::string(shape));
  Topology topology{std::vector<Parents>(nodes), found->style};
  for (unsigned node = 1; node < nodes; ++node) {
    topology.parents[node] = found->parents_of(node, nodes);
  }
  return topology;
}

}  // namespace graphbench::worker
