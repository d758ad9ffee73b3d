#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "bench/tap/conditionals.h"
#include "bench/tap/node_reader.h"

namespace graphbench::tap {

/// Returns the nodes in the driver's order, or nothing if the driver does not give them.
std::optional<std::vector<CUgraphNode>> nodes_of(CUgraph graph);

struct GraphEdges {
  std::vector<CUgraphNode> from;
  std::vector<CUgraphNode> to;
  std::vector<CUgraphEdgeData> data;
};
std::optional<GraphEdges> edges_of(CUgraph graph);

/// A graph in the order of a skeleton.
struct ReadGraph {
  std::vector<CUgraphNode> handles;
  std::vector<protocol::RecordedNode> nodes;
  std::vector<Edge> edges;
  /// The kernels' names, by Operation::kernel.
  std::map<std::int64_t, std::string> names;
  /// The node that makes each allocation.
  std::map<CUdeviceptr, std::size_t> allocations;
};

/// Reads the program's graphs from the driver. Any thread may call it.
class GraphReader {
 public:
  explicit GraphReader(Conditionals& conditionals) : conditionals_(conditionals) {}

  /// Throws std::runtime_error if the driver does not give the nodes or the edges.
  ReadGraph read(CUgraph graph);

 private:
  void read_body(CUgraph graph, std::uint32_t owner, std::uint32_t body, ReadGraph& read);
  /// Reads what the last node of `read` does. Returns false if the driver does not say.
  bool read_operation(ReadGraph& read, std::vector<CUgraph>& bodies);

  Conditionals& conditionals_;
  std::mutex mutex_;
  std::map<KernelIdentity, std::int64_t> kernel_numbers_;
};

}  // namespace graphbench::tap
