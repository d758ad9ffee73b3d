#pragma once

#include "bench/worker/cuda/graph_calls.h"
#include "bench/worker/replay/stand_in_nodes.h"

namespace graphbench::worker {

/// A skeleton's graph. Its lists and maps are indexed by the skeleton's nodes.
struct BuiltGraph {
  Graph graph;
  /// A captured kernel has a handle only if something needs it.
  Nodes nodes;
  std::map<std::uint32_t, std::vector<cudaGraph_t>> bodies;
  std::map<std::uint32_t, cudaGraphConditionalHandle> conditions;
  /// The allocations that no node frees.
  std::map<std::uint32_t, void*> allocations;
};

/// Makes the CUDA calls for a skeleton's nodes. Each node's parameters have two versions, chosen by
/// a tag of 0 or 1, so that updates can switch between them.
class GraphBuilder {
 public:
  GraphBuilder(StandInNodes stand_ins, const Stream& stream);

  /// If the program captured the graph, its kernels are launched on the capturing stream.
  [[nodiscard]] BuiltGraph build(unsigned tag);
  /// Updates one node of `exec`, which was instantiated from `built`, to the version `tag`. A child
  /// graph's new version is taken from `tagged`.
  void update(const GraphExec& exec, const BuiltGraph& built, std::uint32_t place,
              const BuiltGraph& tagged, unsigned tag);

  [[nodiscard]] const Skeleton& skeleton() const { return stand_ins_.skeleton; }
  [[nodiscard]] unsigned adapted_nodes() const { return stand_ins_.adapted; }

 private:
  /// Finds the nodes that end a capture, and those whose handles are needed.
  void plan_capture();
  void add_nodes(BuiltGraph& built, cudaGraph_t top, unsigned tag);
  void capture_kernel(BuiltGraph& built, std::uint32_t place, const Nodes& parents, unsigned tag);
  cudaGraphNode_t add(BuiltGraph& built, cudaGraph_t graph, std::uint32_t place,
                      const Nodes& parents, unsigned tag);
  cudaGraphNode_t add_child(BuiltGraph& built, cudaGraph_t graph, std::uint32_t place,
                            const Nodes& parents) const;
  void arm_inner_loops(const BuiltGraph& built) const;

  /// The parameters point into this object, and are valid until the next call.
  cudaKernelNodeParams kernel_parameters(const BuiltGraph& built, std::uint32_t place,
                                         unsigned tag);
  [[nodiscard]] cudaMemcpy3DParms copy_parameters(std::uint32_t place, unsigned tag) const;
  [[nodiscard]] cudaMemsetParams memset_parameters(std::uint32_t place, unsigned tag) const;
  [[nodiscard]] cudaHostNodeParams host_parameters(std::uint32_t place) const;

  [[nodiscard]] bool is_captured(std::uint32_t place) const;
  /// Whether the node is captured, and waits only for the kernel that was captured just before it.
  [[nodiscard]] bool is_in_line(std::uint32_t place) const;

  StandInNodes stand_ins_;
  const Stream& stream_;
  std::vector<bool> needs_handle_;
  /// Marks the child graphs with allocations or conditional nodes, which CUDA cannot copy.
  std::vector<bool> must_be_moved_;
  std::vector<std::uint32_t> sinks_;
  std::unique_ptr<DeviceArray<unsigned>> trips_made_;
  CudaEvent recorded_event_;
  CudaEvent awaited_event_;
  std::vector<char> argument_ = std::vector<char>(kernels::kMostArgumentBytes);
  void* argument_address_ = argument_.data();
};

}  // namespace graphbench::worker
