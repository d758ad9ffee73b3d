// Shows that a fault under `nsys profile --cuda-graph-trace=node` needs nothing of graphbench. With
// one context and one stream, it launches large chains until CUDA fails or its seconds have passed.
//
// usage: nsys_fault SECONDS
#include <cuda_runtime.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {

long launches = 0;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::printf("%s (%d) after %ld launches\n", cudaGetErrorName(error), error, launches);
  std::exit(1);
}

__global__ void kernel(std::array<char, 256> /*argument*/) {}

cudaGraph_t make_chain(int nodes) {
  std::array<char, 256> argument{};
  void* address = &argument;
  const cudaKernelNodeParams parameters{reinterpret_cast<void*>(kernel), {1}, {1}, 0, &address};
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t last = nullptr;
  for (int node = 0; node < nodes; ++node) {
    cudaGraphNode_t parent = last;
    check(cudaGraphAddKernelNode(&last, graph, &parent, node > 0 ? 1 : 0, &parameters));
  }
  return graph;
}

}  // namespace

int main(int argc, char** argv) {
  const auto end = std::chrono::steady_clock::now() +
                   std::chrono::seconds(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 10);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  // Sizes vary, and each executable graph is launched only a few times, as in the suite.
  for (int round = 0; std::chrono::steady_clock::now() < end; ++round) {
    cudaGraph_t graph = make_chain(2500 + round * 1237 % 7500);
    cudaGraphExec_t exec = nullptr;
    check(cudaGraphInstantiate(&exec, graph));
    for (int launch = 0; launch < 8; ++launch, ++launches) {
      check(cudaGraphLaunch(exec, stream));
      if (launch != 1) check(cudaStreamSynchronize(stream));
    }
    check(cudaGraphExecDestroy(exec));
    check(cudaGraphDestroy(graph));
  }
  std::printf("no fault in %ld launches\n", launches);
}
