#include "bench/worker/topology.h"

#include <stdexcept>
#include <string>

namespace graphbench::worker {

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
  if (shape != "chain") throw std::logic_error("unknown shape: " + std::string(shape));
  Topology topology;
  topology.parents.resize(nodes);
  for (unsigned node = 1; node < nodes; ++node) topology.parents[node] = {node - 1};
  return topology;
}

}  // namespace graphbench::worker
