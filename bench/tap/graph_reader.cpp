#include "bench/tap/graph_reader.h"

#include <set>
#include <unordered_map>

#include "bench/tap/real_driver.h"

namespace graphbench::tap {
namespace {

/// Drivers before CUDA 12.3 have plain edges only.
CUresult get_edges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
                   std::size_t* count) {
  if (real_address<Symbol("cuGraphGetEdges_v2")> != nullptr)
    return GRAPHBENCH_REAL(cuGraphGetEdges_v2, graph, from, to, data, count);
  return call_real<CUresult(CUgraph, CUgraphNode*, CUgraphNode*, std::size_t*)>(
      real_address<Symbol("cuGraphGetEdges")>, graph, from, to, count);
}

/// A graph without its bodies, in the driver's order.
struct Level {
  std::vector<CUgraphNode> nodes;
  /// The edges, grouped by the node that they lead to.
  std::vector<std::vector<Edge>> edges;
};

Level read_level(CUgraph graph) {
  const std::optional<std::vector<CUgraphNode>> nodes = nodes_of(graph);
  const std::optional<GraphEdges> edges = edges_of(graph);
  if (!nodes || !edges) throw std::runtime_error("the driver did not give its nodes and edges");
  Level level{*nodes, std::vector<std::vector<Edge>>(nodes->size())};
  std::unordered_map<CUgraphNode, std::uint32_t> places;
  for (CUgraphNode node : level.nodes) places.emplace(node, places.size());
  for (std::size_t edge = 0; edge < edges->from.size(); ++edge) {
    const CUgraphEdgeData& data = edges->data[edge];
    level.edges[places.at(edges->to[edge])].push_back(
        {places.at(edges->from[edge]), static_cast<EdgePort>(data.from_port),
         data.type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC});
  }
  return level;
}

/// Sorts the nodes so that parents come first, and otherwise keeps close to the driver's order.
std::vector<std::uint32_t> sorted_nodes(const Level& level) {
  std::vector<std::vector<std::uint32_t>> children(level.nodes.size());
  std::vector<std::size_t> parents_left;
  std::set<std::uint32_t> ready;
  for (std::uint32_t node = 0; node < level.nodes.size(); ++node) {
    for (const Edge& edge : level.edges[node]) children[edge.parent].push_back(node);
    parents_left.push_back(level.edges[node].size());
    if (level.edges[node].empty()) ready.insert(node);
  }
  std::vector<std::uint32_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const std::uint32_t child : children[order.back()]) {
      if (--parents_left[child] == 0) ready.insert(child);
    }
  }
  return order;
}

bool read_allocation(ReadGraph& read) {
  CUDA_MEM_ALLOC_NODE_PARAMS allocation{};
  if (GRAPHBENCH_REAL(cuGraphMemAllocNodeGetParams, read.handles.back(), &allocation) !=
      CUDA_SUCCESS)
    return false;
  read.nodes.back().operation.bytes = static_cast<std::int64_t>(allocation.bytesize);
  read.allocations[allocation.dptr] = read.nodes.size();
  return true;
}

bool read_free(ReadGraph& read) {
  CUdeviceptr address = 0;
  if (GRAPHBENCH_REAL(cuGraphMemFreeNodeGetParams, read.handles.back(), &address) != CUDA_SUCCESS)
    return false;
  protocol::RecordedNode& node = read.nodes.back();
  if (const auto allocation = read.allocations.extract(address)) {
    node.operation.distance = static_cast<std::int64_t>(read.nodes.size() - allocation.mapped());
  } else {
    node.operation.kind = NodeKind::other;
    node.gap = protocol::Gap::outside_allocation;
  }
  return true;
}

}  // namespace

std::optional<std::vector<CUgraphNode>> nodes_of(CUgraph graph) {
  std::size_t count = 0;
  if (GRAPHBENCH_REAL(cuGraphGetNodes, graph, nullptr, &count) != CUDA_SUCCESS) return std::nullopt;
  std::vector<CUgraphNode> nodes(count);
  if (count > 0 && GRAPHBENCH_REAL(cuGraphGetNodes, graph, nodes.data(), &count) != CUDA_SUCCESS)
    return std::nullopt;
  return nodes;
}

std::optional<GraphEdges> edges_of(CUgraph graph) {
  std::size_t count = 0;
  if (get_edges(graph, nullptr, nullptr, nullptr, &count) != CUDA_SUCCESS) return std::nullopt;
  GraphEdges edges{std::vector<CUgraphNode>(count), std::vector<CUgraphNode>(count),
                   std::vector<CUgraphEdgeData>(count)};
  if (count > 0 && get_edges(graph, edges.from.data(), edges.to.data(), edges.data.data(),
                             &count) != CUDA_SUCCESS)
    return std::nullopt;
  return edges;
}

ReadGraph GraphReader::read(CUgraph graph) {
  const std::scoped_lock lock(mutex_);
  ReadGraph whole;
  read_body(graph, kNoOwner, 0, whole);
  return whole;
}

void GraphReader::read_body(CUgraph graph, std::uint32_t owner, std::uint32_t body,
                            ReadGraph& read) {
  const Level level = read_level(graph);
  std::vector<std::uint32_t> places(level.nodes.size());
  for (const std::uint32_t node : sorted_nodes(level)) {
    const std::uint32_t place = places[node] = static_cast<std::uint32_t>(read.nodes.size());
    for (const Edge& edge : level.edges[node])
      read.edges.emplace_back(edge).parent = places[edge.parent];
    read.handles.push_back(level.nodes[node]);
    read.nodes.push_back({{}, owner, body, static_cast<std::uint32_t>(level.edges[node].size())});
    std::vector<CUgraph> bodies;
    if (!read_operation(read, bodies)) {
      read.nodes.back().operation = {NodeKind::other};
      read.nodes.back().gap = protocol::Gap::unreadable;
      continue;
    }
    read.nodes.back().operation.bodies = std::ssize(bodies);
    for (std::uint32_t inner = 0; inner < bodies.size(); ++inner)
      read_body(bodies[inner], place, inner, read);
  }
}

bool GraphReader::read_operation(ReadGraph& read, std::vector<CUgraph>& bodies) {
  CUgraphNode handle = read.handles.back();
  protocol::RecordedNode& node = read.nodes.back();
  CUgraphNodeType type{};
  if (GRAPHBENCH_REAL(cuGraphNodeGetType, handle, &type) != CUDA_SUCCESS) return false;
  node.operation.kind = static_cast<NodeKind>(type);
  switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: {
      KernelIdentity identity;
      if (!read_kernel(handle, node, identity)) return false;
      node.operation.kernel =
          kernel_numbers_.emplace(identity, kernel_numbers_.size()).first->second;
      read.names[node.operation.kernel] = identity.second;
      return true;
    }
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return read_copy(handle, node);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return read_memset(handle, node);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return GRAPHBENCH_REAL(cuGraphChildGraphNodeGetGraph, handle, &bodies.emplace_back()) ==
             CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return read_allocation(read);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return read_free(read);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: {
      constexpr std::array kKinds = {NodeKind::if_node, NodeKind::while_node,
                                     NodeKind::switch_node};
      const std::optional<Conditionals::Node> noted = conditionals_.find(handle);
      if (!noted || noted->type >= kKinds.size()) return false;
      node.operation.kind = kKinds.at(noted->type);
      bodies = noted->bodies;
      return true;
    }
    default:
      return type < CU_GRAPH_NODE_TYPE_CONDITIONAL;
  }
}

}  // namespace graphbench::tap
