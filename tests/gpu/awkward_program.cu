// A user's program that does what could trip the tap, chosen by its argument. It is built with
// per-thread default streams, and exits with 0 only if every call and every result was right.
#include <cuda_runtime.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

namespace {

__global__ void count(unsigned* runs) {
  ++*runs;
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorName(error));
  std::exit(1);
}

/// A chain of counting kernels, captured from the default stream.
class Chain {
 public:
  explicit Chain(unsigned nodes) : nodes_(nodes) {
    check(cudaMalloc(&runs_, sizeof *runs_));
    check(cudaMemsetAsync(runs_, 0, sizeof *runs_));
    check(cudaStreamSynchronize(nullptr));
  }

  cudaGraph_t capture() {
    check(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
    void* argument = &runs_;
    for (unsigned node = 0; node < nodes_; ++node)
      check(cudaLaunchKernel(reinterpret_cast<const void*>(count), 1, 1, &argument));
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(nullptr, &graph));
    return graph;
  }

  void instantiate() {
    cudaGraph_t graph = capture();
    check(cudaGraphInstantiate(&executable_, graph));
    check(cudaGraphDestroy(graph));
  }

  void launch(unsigned times) {
    for (unsigned each = 0; each < times; ++each) check(cudaGraphLaunch(executable_, nullptr));
    launches_ += times;
  }

  void verify() const {
    unsigned runs = 0;
    check(cudaStreamSynchronize(nullptr));
    check(cudaMemcpy(&runs, runs_, sizeof runs, cudaMemcpyDeviceToHost));
    if (runs != nodes_ * launches_) check(cudaErrorUnknown);
  }

  void point_at_nothing() { runs_ = nullptr; }

 private:
  unsigned nodes_;
  unsigned launches_ = 0;
  unsigned* runs_ = nullptr;
  cudaGraphExec_t executable_ = nullptr;
};

/// A capture in the global mode is ruined if any other thread so much as asks about an event.
void launch_beside_captures() {
  Chain launched(3);
  Chain captured(20);
  launched.instantiate();
  std::atomic<bool> is_done = false;
  std::thread capturer([&] {
    while (!is_done) {
      check(cudaGraphDestroy(captured.capture()));
      std::this_thread::yield();
    }
  });
  launched.launch(50'000);
  is_done = true;
  capturer.join();
  launched.verify();
}

/// The tap's events go with the first context, before it has read them.
void launch_across_a_reset() {
  for (const unsigned launches : {3, 100}) {
    Chain chain(5);
    chain.instantiate();
    chain.launch(launches);
    if (launches > 3) chain.verify();
    check(cudaDeviceReset());
  }
}

void launch_many_graphs() {
  Chain chain(2);
  for (int graph = 0; graph < 2100; ++graph) {
    chain.instantiate();
    chain.launch(5);
  }
  chain.verify();
}

void serve() {
  Chain chain(10);
  chain.instantiate();
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (std::chrono::steady_clock::now() < end) {
    chain.launch(1);
    chain.verify();
  }
}

void fault() {
  Chain chain(1);
  chain.point_at_nothing();
  chain.instantiate();
  chain.launch(1);
  chain.verify();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string which = argc > 1 ? argv[1] : "";
  const std::map<std::string, void (*)()> runs = {{"captures", launch_beside_captures},
                                                  {"reset", launch_across_a_reset},
                                                  {"many", launch_many_graphs},
                                                  {"serve", serve},
                                                  {"fault", fault}};
  if (runs.count(which) == 0) return 2;
  runs.at(which)();
  return 0;
}
