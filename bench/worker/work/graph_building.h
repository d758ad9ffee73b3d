#pragma once

#include <functional>
#include <optional>
#include <span>

#include "bench/worker/cuda/cuda_handles.h"
#include "bench/worker/cuda/graph_calls.h"
#include "bench/worker/work/topology.h"

/// Checked ways to put nodes into graphs.
namespace graphbench::worker {

/// The parameters of a kernel node, which point into this object and into `call`.
class KernelParameters {
 public:
  explicit KernelParameters(const KernelCall& call);
  KernelParameters(const KernelParameters&) = delete;
  KernelParameters& operator=(const KernelParameters&) = delete;
  ~KernelParameters() = default;

  [[nodiscard]] const cudaKernelNodeParams* get() const { return &parameters_; }

 private:
  void* argument_;
  cudaKernelNodeParams parameters_{};
};

cudaGraphNode_t add_kernel_node(cudaGraph_t graph, std::span<const cudaGraphNode_t> parents,
                                const KernelCall& call);

/// Appends to a graph, each node after the one before.
class Chain {
 public:
  explicit Chain(cudaGraph_t graph) : graph_(graph) {}

  cudaGraphNode_t add(const KernelCall& call);

  /// Returns the address that the allocation will have.
  void* add_allocation(std::size_t bytes);

  /// For the cudaGraphAdd...Node functions, whose first four arguments this supplies.
  template <typename Function, typename... Arguments>
  void add_with(Function function, const char* name, Arguments... arguments) {
    cudaGraphNode_t node = nullptr;
    check(function(&node, graph_, last_.data(), last_.size(), arguments...), name);
    last_.assign(1, node);
  }

  /// If `default_value` is given, the condition is reset to it at each launch.
  [[nodiscard]] cudaGraphConditionalHandle make_condition(
      std::optional<unsigned> default_value = {}) const;
  /// Returns the node's bodies, which the node owns. None may be left empty, because that hangs old
  /// drivers.
  std::span<cudaGraph_t> add_conditional(cudaGraphConditionalNodeType type,
                                         cudaGraphConditionalHandle condition, unsigned bodies);

 private:
  cudaGraph_t graph_;
  Nodes last_;
};

/// A node for each call, joined as the topology says. Returns the kernel nodes, unless they are in
/// child graphs.
Nodes add_kernels(cudaGraph_t graph, const Topology& topology,
                  const std::vector<KernelCall>& calls);

/// The graph of what `enqueue` puts on the stream, and on streams that fork from it.
Graph capture(const Stream& stream, const std::function<void()>& enqueue);

/// A chain, made by launching the calls on a capturing stream.
Graph capture_chain(const std::vector<KernelCall>& calls, const Stream& stream);

}  // namespace graphbench::worker
