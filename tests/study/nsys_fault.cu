// Shows that the fault under `nsys profile --cuda-graph-trace=node` needs nothing of graphbench.
// With one context and one stream, it launches a large chain until CUDA fails or its time is up.
// With "update" it disables or enables the last node before each launch. The fault is rare, and
// docs/profilers.md says when it has come.
//
// usage: nsys_fault SECONDS [update]
#include <cuda_runtime.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {

long launches = 0;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s (%d) after %ld launches\n", cudaGetErrorName(error), error, launches);
  std::exit(1);
}

__global__ void kernel(std::array<char, 256> /*argument*/) {}

/// Returns the last node.
cudaGraphNode_t add_chain(cudaGraph_t graph) {
  std::array<char, 256> argument{};
  void* address = &argument;
  const cudaKernelNodeParams parameters{reinterpret_cast<void*>(kernel), {1}, {1}, 0, &address};
  cudaGraphNode_t last = nullptr;
  for (int node = 0; node < 2500; ++node) {
    cudaGraphNode_t parent = last;
    check(cudaGraphAddKernelNode(&last, graph, &parent, node > 0 ? 1 : 0, &parameters));
  }
  return last;
}

}  // namespace

int main(int argc, char** argv) {
  const auto end = std::chrono::steady_clock::now() +
                   std::chrono::seconds(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 10);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  while (std::chrono::steady_clock::now() < end) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t exec = nullptr;
    check(cudaGraphCreate(&graph, 0));
    cudaGraphNode_t last = add_chain(graph);
    check(cudaGraphInstantiate(&exec, graph));
    for (unsigned launch = 0; launch < 20; ++launch, ++launches) {
      if (argc > 2) check(cudaGraphNodeSetEnabled(exec, last, launch % 2));
      check(cudaGraphLaunch(exec, stream));
      check(cudaStreamSynchronize(stream));
    }
    check(cudaGraphExecDestroy(exec));
    check(cudaGraphDestroy(graph));
  }
  std::fprintf(stderr, "no fault in %ld launches\n", launches);
}
