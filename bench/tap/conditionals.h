#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "bench/tap/driver_call.h"

namespace graphbench::tap {

/// Remembers each conditional node's bodies when the node is made, because older drivers have no
/// call that gives them later. Any thread may call it.
class Conditionals {
 public:
  struct Node {
    CUgraphConditionalNodeType type;
    std::vector<CUgraph> bodies;
  };

  /// Call this after a cuGraphAddNode that has succeeded.
  void note(const DriverCall& call) {
    // The tap never learns that a node is gone, so the map needs a bound. The driver reuses
    // handles, so a new node often just replaces an old entry.
    constexpr std::size_t kMost = 1 << 16;
    const auto* made = call.pointer<CUgraphNodeParams*>(call.function.is_revised ? 5 : 4);
    if (made->type != CU_GRAPH_NODE_TYPE_CONDITIONAL) return;
    const CUDA_CONDITIONAL_NODE_PARAMS& node = made->conditional;
    const std::scoped_lock lock(mutex_);
    if (nodes_.size() == kMost) older_ = std::exchange(nodes_, {});
    nodes_[*call.pointer<CUgraphNode*>(0)] = {node.type,
                                              {node.phGraph_out, node.phGraph_out + node.size}};
  }

  std::optional<Node> find(CUgraphNode node) {
    const std::scoped_lock lock(mutex_);
    for (const auto* nodes : {&nodes_, &older_}) {
      if (const auto found = nodes->find(node); found != nodes->end()) return found->second;
    }
    return std::nullopt;
  }

 private:
  std::mutex mutex_;
  std::map<CUgraphNode, Node> nodes_;
  /// What `nodes_` held when it was last full. A graph that is being built may still need those.
  std::map<CUgraphNode, Node> older_;
};

}  // namespace graphbench::tap
