#include "bench/tap/graph_contents.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "bench/tap/graph_reader.h"
#include "bench/tap/real_driver.h"
#include "model/fingerprint.h"
#include "support/mixing.h"

namespace graphbench::tap {
namespace {

/// Hashes and counts a graph's nodes. It makes few driver calls, because a program that builds a
/// graph in each step has to wait for it.
class ContentReader {
 public:
  explicit ContentReader(Conditionals& conditionals) : conditionals_(conditionals) {}

  /// Sums make the hashes independent of the order in which the driver lists nodes and edges.
  NodeHashes read(CUgraph graph, bool is_counted) {
    NodeHashes whole;
    std::vector<std::pair<CUgraphNode, std::uint64_t>> structures;
    for (CUgraphNode node : nodes_of(graph).value_or(std::vector<CUgraphNode>())) {
      const NodeHashes hashes = read_node(node, is_counted);
      nodes_.push_back(hashes);
      structures.emplace_back(node, hashes.structure);
      whole = {whole.structure + hashes.structure, whole.shape + hashes.shape};
    }
    std::ranges::sort(structures);
    const auto structure = [&](CUgraphNode node) {
      const auto found = std::ranges::lower_bound(structures, std::pair(node, std::uint64_t{0}));
      return found != structures.end() ? found->second : 0;
    };
    const GraphEdges edges = edges_of(graph).value_or(GraphEdges());
    for (std::size_t edge = 0; edge < edges.from.size(); ++edge)
      whole.structure += mixed(structure(edges.from[edge]), structure(edges.to[edge]));
    return whole;
  }

  [[nodiscard]] std::string note(NodeHashes whole) const {
    constexpr std::size_t kMostNames = 2;
    constexpr std::size_t kLongestName = 1024;
    std::map<std::string_view, int> by_name;
    for (const auto& [handle, kernel] : kernels_) by_name[kernel.name] += kernel.count;
    std::vector<std::pair<std::string_view, int>> commonest(by_name.begin(), by_name.end());
    std::ranges::stable_sort(commonest, {}, [](const auto& each) { return -each.second; });
    commonest.resize(std::min(commonest.size(), kMostNames));
    std::string text = fmt::format("{}\n{}\n{}", make_fingerprint(whole, nodes_),
                                   fmt::join(counts_, " "), most_blocks_);
    for (const auto& [name, count] : commonest) {
      if (!name.empty()) text += fmt::format("\n{} {}", count, name.substr(0, kLongestName));
    }
    return text;
  }

 private:
  struct Kernel {
    /// Empty with a driver before CUDA 12.3.
    std::string_view name;
    std::uint64_t hash = 0;
    int count = 0;
  };

  NodeHashes read_node(CUgraphNode node, bool is_counted) {
    CUgraphNodeType type{};
    const bool is_known = GRAPHBENCH_REAL(cuGraphNodeGetType, node, &type) == CUDA_SUCCESS &&
                          static_cast<std::size_t>(type) < counts_.size();
    const std::size_t kind = is_known ? static_cast<std::size_t>(type) : counts_.size() - 1;
    if (is_counted) ++counts_[kind];
    const NodeHashes parts = is_known ? read_parameters(node, type, is_counted) : NodeHashes();
    const std::uint64_t structure = mixed(kind, parts.structure);
    return {structure, mixed(structure, parts.shape)};
  }

  NodeHashes read_parameters(CUgraphNode node, CUgraphNodeType type, bool is_counted) {
    CUDA_KERNEL_NODE_PARAMS launch;
    CUDA_MEMCPY3D copy;
    CUDA_MEMSET_NODE_PARAMS memset;
    CUgraph child = nullptr;
    if (type == CU_GRAPH_NODE_TYPE_KERNEL &&
        GRAPHBENCH_REAL(cuGraphKernelNodeGetParams_v2, node, &launch) == CUDA_SUCCESS)
      return read_launch(launch);
    if (type == CU_GRAPH_NODE_TYPE_MEMCPY &&
        GRAPHBENCH_REAL(cuGraphMemcpyNodeGetParams, node, &copy) == CUDA_SUCCESS)
      return {0, copy.WidthInBytes * copy.Height * copy.Depth};
    if (type == CU_GRAPH_NODE_TYPE_MEMSET &&
        GRAPHBENCH_REAL(cuGraphMemsetNodeGetParams, node, &memset) == CUDA_SUCCESS)
      return {0, memset.width * memset.elementSize * memset.height};
    if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
        GRAPHBENCH_REAL(cuGraphChildGraphNodeGetGraph, node, &child) == CUDA_SUCCESS)
      return read(child, is_counted);
    return type == CU_GRAPH_NODE_TYPE_CONDITIONAL ? read_bodies(node) : NodeHashes();
  }

  NodeHashes read_bodies(CUgraphNode node) {
    const std::optional<Conditionals::Node> conditional = conditionals_.find(node);
    if (!conditional) return {};
    NodeHashes all{conditional->type};
    for (CUgraph body : conditional->bodies) {
      const NodeHashes one = read(body, /*is_counted=*/false);
      all = {mixed(all.structure, one.structure), mixed(all.shape, one.shape)};
    }
    return all;
  }

  NodeHashes read_launch(const CUDA_KERNEL_NODE_PARAMS& launch) {
    const auto [entry, is_new] = kernels_.try_emplace(
        launch.func != nullptr ? static_cast<void*>(launch.func) : launch.kern);
    Kernel& kernel = entry->second;
    if (is_new) {
      const char* name = nullptr;
      const CUresult result = launch.func != nullptr
                                  ? GRAPHBENCH_REAL(cuFuncGetName, &name, launch.func)
                                  : GRAPHBENCH_REAL(cuKernelGetName, &name, launch.kern);
      if (result == CUDA_SUCCESS && name != nullptr) kernel.name = name;
      for (const unsigned char each : kernel.name) kernel.hash = kernel.hash * 131 + each;
    }
    ++kernel.count;
    most_blocks_ =
        std::max(most_blocks_, std::uint64_t{launch.gridDimX} * launch.gridDimY * launch.gridDimZ);
    std::uint64_t shape = launch.sharedMemBytes;
    for (const unsigned size : {launch.gridDimX, launch.gridDimY, launch.gridDimZ, launch.blockDimX,
                                launch.blockDimY, launch.blockDimZ})
      shape = shape * 1'000'003 + size;
    return {kernel.hash, shape};
  }

  Conditionals& conditionals_;
  std::vector<NodeHashes> nodes_;
  NodeCounts counts_{};
  std::uint64_t most_blocks_ = 0;
  std::unordered_map<void*, Kernel> kernels_;
};

}  // namespace

std::uint64_t GraphContents::describe(CUgraph graph) {
  // A program may make new shapes without end. Graphs past this many share the rows of graph:rest.
  constexpr std::size_t kMostDescribed = kMostGraphs;
  ContentReader reader(conditionals_);
  const NodeHashes whole = reader.read(graph, /*is_counted=*/true);
  const std::uint64_t content = mixed(whole.structure, whole.shape);
  const std::scoped_lock lock(mutex_);
  if (described_.size() < kMostDescribed && described_.insert(content).second)
    trace_.add_note(fmt::format("{}{}", kGraphNote, content), reader.note(whole));
  return content;
}

}  // namespace graphbench::tap
