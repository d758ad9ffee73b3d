// Smooths a line of cells with a captured graph, which it updates for each new weight.
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr unsigned kCells = 256;

__device__ float cells[2][kCells];  // NOLINT(modernize-avoid-c-arrays)

__global__ void smooth(unsigned from, float weight) {
  const unsigned cell = threadIdx.x;
  const float left = cell == 0 ? 1 : cells[from][cell - 1];
  cells[1 - from][cell] = weight * left + (1 - weight) * cells[from][cell];
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "relax: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

cudaGraph_t capture(cudaStream_t stream, float weight) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (unsigned sweep = 0; sweep < 100; ++sweep) {
    unsigned from = sweep % 2;
    std::array<void*, 2> arguments = {&from, &weight};
    check(cudaLaunchKernel(reinterpret_cast<const void*>(smooth), 1, kCells, arguments.data(), 0,
                           stream));
  }
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  return graph;
}

}  // namespace

int main() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  cudaGraphExec_t executable = nullptr;
  for (const float weight : {0.5F, 0.4F, 0.3F, 0.2F, 0.1F}) {
    cudaGraph_t graph = capture(stream, weight);
    cudaGraphExecUpdateResultInfo result{};
    check(executable == nullptr ? cudaGraphInstantiate(&executable, graph)
                                : cudaGraphExecUpdate(executable, graph, &result));
    check(cudaGraphDestroy(graph));
    for (int step = 0; step < 100; ++step) {
      nvtxRangePushA("step");
      check(cudaGraphLaunch(executable, stream));
      check(cudaStreamSynchronize(stream));
      nvtxRangePop();
    }
  }
  std::array<float, kCells> line{};
  check(cudaMemcpyFromSymbol(line.data(), cells, sizeof line));
  check(cudaGraphExecDestroy(executable));
  check(cudaStreamDestroy(stream));
  return line.back() > 0.99F ? 0 : 1;
}
