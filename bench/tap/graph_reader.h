#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "bench/tap/node_reader.h"

namespace graphbench::tap {

/// A graph in the order of a skeleton.
struct ReadGraph {
  std::vector<CUgraphNode> handles;
  std::vector<protocol::RecordedNode> nodes;
  std::vector<Edge> edges;
  /// By Operation::kernel.
  std::map<std::int64_t, std::string> names;
  /// The node that makes each allocation.
  std::map<CUdeviceptr, std::size_t> allocations;
};

/// Reads the program's graphs from the driver. Any thread may call it.
class GraphReader {
 public:
  /// The driver has no call that gives a conditional node's bodies, so they are noted as it is
  /// made.
  void note_conditional(CUgraphNode node, const CUDA_CONDITIONAL_NODE_PARAMS& made);

  /// Throws std::runtime_error if the driver does not give the nodes or the edges.
  ReadGraph read(CUgraph graph);

 private:
  struct Conditional {
    NodeKind kind;
    std::vector<CUgraph> bodies;
  };

  void read_body(CUgraph graph, std::uint32_t owner, std::uint32_t body, ReadGraph& read);
  /// Of the last node. Returns false if the driver does not say what it does.
  bool read_operation(ReadGraph& read, std::vector<CUgraph>& bodies);

  std::mutex mutex_;
  std::map<CUgraphNode, Conditional> conditionals_;
  std::map<KernelIdentity, std::int64_t> kernel_numbers_;
};

}  // namespace graphbench::tap
