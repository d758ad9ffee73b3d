#include "bench/worker/cuda_handles.h"

namespace graphbench::worker {

void Release::operator()(cudaStream_t stream) const {
  defer_check(cudaStreamDestroy(stream), "cudaStreamDestroy");
}

void Release::operator()(cudaEvent_t event) const {
  defer_check(cudaEventDestroy(event), "cudaEventDestroy");
}

void Release::operator()(cudaGraph_t graph) const {
  defer_check(cudaGraphDestroy(graph), "cudaGraphDestroy");
}

void Release::operator()(cudaGraphExec_t exec) const {
  defer_check(cudaGraphExecDestroy(exec), "cudaGraphExecDestroy");
}

void ReleaseDeviceMemory::operator()(void* memory) const {
  defer_check(cudaFree(memory), "cudaFree");
}

void ReleasePinnedMemory::operator()(void* memory) const {
  defer_check(cudaFreeHost(memory), "cudaFreeHost");
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return Stream(stream);
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
  return Event(event);
}

Graph make_graph() {
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), "cudaGraphCreate");
  return Graph(graph);
}

GraphExec instantiate(const Graph& graph, unsigned long long flags) {
  cudaGraphExec_t exec = nullptr;
  check(cudaGraphInstantiate(&exec, graph.get(), flags), "cudaGraphInstantiate");
  return GraphExec(exec);
}

cudaGraphNode_t add_kernel_node(cudaGraph_t graph, std::span<const cudaGraphNode_t> parents,
                                const KernelCall& call) {
  void* argument = call.argument();
  cudaKernelNodeParams parameters{};
  parameters.func = call.function();
  parameters.gridDim = parameters.blockDim = dim3(1);
  parameters.kernelParams = &argument;
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddKernelNode(&node, graph, parents.data(), parents.size(), &parameters),
        "cudaGraphAddKernelNode");
  return node;
}

cudaGraphNode_t add_node(cudaGraph_t graph, std::span<const cudaGraphNode_t> parents,
                         cudaGraphNodeParams& parameters) {
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  check(cudaGraphAddNode(&node, graph, parents.data(), nullptr, parents.size(), &parameters),
        "cudaGraphAddNode");
#else
  check(cudaGraphAddNode(&node, graph, parents.data(), parents.size(), &parameters),
        "cudaGraphAddNode");
#endif
  return node;
}

void launch(const KernelCall& call, const Stream& stream) {
  void* argument = call.argument();
  check(cudaLaunchKernel(call.function(), dim3(1), dim3(1), &argument, 0, stream.get()),
        "cudaLaunchKernel");
}

}  // namespace graphbench::worker
