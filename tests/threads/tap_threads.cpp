// A user's program with the tap linked in. Its 300 threads each build graphs, and launch them and a
// graph that they share.
#include <cuda.h>

#include <cstdlib>
#include <thread>
#include <vector>

#include "bench/tap/tap.h"

namespace {

void require(CUresult result) {
  if (result != CUDA_SUCCESS) std::abort();
}

void launch_kernel(std::uintptr_t kernel) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  require(cuLaunchKernel(reinterpret_cast<CUfunction>(kernel), 1, 2, 3, 4, 5, 6, 7, nullptr,
                         nullptr, nullptr));
}

CUgraphExec build_graph(int kernels) {
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  require(cuStreamBeginCapture(CU_STREAM_PER_THREAD, CU_STREAM_CAPTURE_MODE_GLOBAL));
  for (int kernel = 1; kernel <= kernels; ++kernel) launch_kernel(kernel);
  require(cuStreamEndCapture(CU_STREAM_PER_THREAD, &graph));
  require(cuGraphInstantiateWithFlags(&executable, graph, 0));
  require(cuGraphDestroy(graph));
  return executable;
}

void work(int number, CUgraphExec shared) {
  CUcontext context = nullptr;
  require(cuInit(0));
  require(cuDevicePrimaryCtxRetain(&context, 0));
  for (int build = 0; build < 2; ++build) {
    CUgraphExec own = build_graph(1 + number % 7);
    for (int step = 0; step < 10; ++step) {
      const graphbench::Nanoseconds began = graphbench::monotonic_now();
      require(cuGraphLaunch(own, nullptr));
      require(cuGraphLaunch(shared, nullptr));
      require(cuStreamSynchronize(nullptr));
      graphbench::tap::add_range(std::to_string(number), began, graphbench::monotonic_now(),
                                 /*is_nested=*/false);
    }
    require(cuGraphExecDestroy(own));
  }
}

}  // namespace

int main() {
  require(cuInit(0));
  CUgraphExec shared = build_graph(10);
  std::vector<std::jthread> threads(300);
  for (int number = 0; std::jthread & thread : threads)
    thread = std::jthread(work, number++, shared);
}
