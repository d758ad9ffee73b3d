#include "bench/worker/work/graph_building.h"

#include <algorithm>

namespace graphbench::worker {
namespace {

void add_programmatic_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to) {
  cudaGraphEdgeData edge{};
  edge.from_port = cudaGraphKernelNodePortProgrammatic;
  edge.type = cudaGraphDependencyTypeProgrammatic;
  add_edge(graph, from, to, edge);
}

void add_children(cudaGraph_t graph, std::span<const KernelCall> calls) {
  constexpr std::size_t kNodesInChild = 10;
  Chain children(graph);
  while (!calls.empty()) {
    const std::size_t count = std::min(kNodesInChild, calls.size());
    const Graph child = make_graph();
    Chain inside(child.get());
    for (const KernelCall& call : calls.first(count)) inside.add(call);
    children.add_with(cudaGraphAddChildGraphNode, "cudaGraphAddChildGraphNode", child.get());
    calls = calls.subspan(count);
  }
}

}  // namespace

KernelParameters::KernelParameters(const KernelCall& call) : argument_(call.argument()) {
  parameters_.func = call.function();
  parameters_.gridDim = parameters_.blockDim = dim3(1);
  parameters_.kernelParams = &argument_;
}

cudaGraphNode_t add_kernel_node(cudaGraph_t graph, std::span<const cudaGraphNode_t> parents,
                                const KernelCall& call) {
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddKernelNode(&node, graph, parents.data(), parents.size(),
                               KernelParameters(call).get()),
        "cudaGraphAddKernelNode");
  return node;
}

cudaGraphNode_t Chain::add(const KernelCall& call) {
  last_.assign(1, add_kernel_node(graph_, last_, call));
  return last_.front();
}

void* Chain::add_allocation(std::size_t bytes) {
  cudaMemAllocNodeParams parameters = allocation_parameters(bytes);
  add_with(cudaGraphAddMemAllocNode, "cudaGraphAddMemAllocNode", &parameters);
  return parameters.dptr;
}

cudaGraphConditionalHandle Chain::make_condition(std::optional<unsigned> default_value) const {
  cudaGraphConditionalHandle condition = 0;
  check(cudaGraphConditionalHandleCreate(&condition, graph_, default_value.value_or(0),
                                         default_value ? unsigned{cudaGraphCondAssignDefault} : 0U),
        "cudaGraphConditionalHandleCreate");
  return condition;
}

std::span<cudaGraph_t> Chain::add_conditional(cudaGraphConditionalNodeType type,
                                              cudaGraphConditionalHandle condition,
                                              unsigned bodies) {
  cudaGraphNodeParams parameters{};
  parameters.type = cudaGraphNodeTypeConditional;
  parameters.conditional.handle = condition;
  parameters.conditional.type = type;
  parameters.conditional.size = bodies;
  last_.assign(1, add_node(graph_, last_, parameters));
  return {parameters.conditional.phGraph_out, bodies};
}

Nodes add_kernels(cudaGraph_t graph, const Topology& topology,
                  const std::vector<KernelCall>& calls) {
  if (topology.style == Topology::Style::children) {
    add_children(graph, calls);
    return {};
  }
  Nodes nodes;
  Nodes parents;
  for (unsigned node = 0; node < topology.size(); ++node) {
    parents.clear();
    for (const unsigned parent : topology.parents[node]) parents.push_back(nodes[parent]);
    if (topology.style != Topology::Style::pdl) {
      nodes.push_back(add_kernel_node(graph, parents, calls[node]));
      continue;
    }
    nodes.push_back(add_kernel_node(graph, {}, calls[node]));
    for (cudaGraphNode_t parent : parents) add_programmatic_edge(graph, parent, nodes.back());
  }
  return nodes;
}

Graph capture(const Stream& stream, const std::function<void()>& enqueue) {
  // If `enqueue` throws, the capture stays open, and the session then ends either it or the worker.
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal),
        "cudaStreamBeginCapture");
  enqueue();
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream.get(), &graph), "cudaStreamEndCapture");
  return Graph(graph);
}

Graph capture_chain(const std::vector<KernelCall>& calls, const Stream& stream) {
  return capture(stream, [&] {
    for (const KernelCall& call : calls) launch(call, stream);
  });
}

}  // namespace graphbench::worker
