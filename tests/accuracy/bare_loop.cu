// The plainest program that times what graphbench times, as a yardstick. It must share no code with
// the worker. Prints a line of "NAME MICROSECONDS" for each figure. A name may have a remark after
// an "@".
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int kSize = 100;
constexpr int kWarmUp = 10;
constexpr int kIterations = 300;

__global__ void nothing() {}

__global__ void count_trip(int* trip, cudaGraphConditionalHandle condition) {
  const int next = *trip + 1 < kSize ? *trip + 1 : 0;
  *trip = next;
  cudaGraphSetConditional(condition, next != 0 ? 1 : 0);
}

void must(int error) {
  if (error == 0) return;
  std::fprintf(stderr, "bare_loop: error %d\n", error);
  std::exit(1);
}

template <typename Work>
double microseconds(Work work) {
  const auto begin = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - begin)
      .count();
}

double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

template <typename Timed, typename After>
void print_median(const char* name, Timed timed, After after, int iterations = kIterations) {
  std::vector<double> times;
  for (int i = 0; i < kWarmUp + iterations; ++i) {
    const double time = microseconds(timed);
    after();
    if (i >= kWarmUp) times.push_back(time);
  }
  std::printf("%s %f\n", name, median(times));
}

template <typename Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* address = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (address == nullptr) std::exit(1);
  return reinterpret_cast<Function*>(address);
}

void time_start() {
  auto* init = driver_function<int(unsigned)>("cuInit");
  auto* retain = driver_function<int(void**, int)>("cuDevicePrimaryCtxRetain");
  auto* make_current = driver_function<int(void*)>("cuCtxSetCurrent");
  std::printf("Init/cuInit %f\n", microseconds([&] { must(init(0)); }));
  std::printf("Init/Context %f\n", microseconds([&] {
                void* context = nullptr;
                must(retain(&context, 0));
                must(make_current(context));
              }));
}

cudaGraph_t capture_chain(cudaStream_t stream, int nodes) {
  cudaGraph_t graph = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < nodes; ++i) must(cudaLaunchKernel(nothing, 1, 1, nullptr, 0, stream));
  must(cudaStreamEndCapture(stream, &graph));
  return graph;
}

// These are the first instantiations of the process, so they show what a warm-up hides.
void time_one_node(cudaStream_t stream) {
  cudaGraph_t graph = capture_chain(stream, 1);
  cudaGraphExec_t exec = nullptr;
  std::vector<double> times;
  for (int i = 0; i < 1000; ++i) {
    times.push_back(microseconds([&] { must(cudaGraphInstantiate(&exec, graph, 0)); }));
    must(cudaGraphExecDestroy(exec));
  }
  const auto print = [&](const char* remark, std::ptrdiff_t begin, std::ptrdiff_t end) {
    std::printf("Graph/Instantiate/shape:chain/nodes:1@%s %f\n", remark,
                median({times.begin() + begin, times.begin() + end}));
  };
  print("call 1", 0, 1);
  print("calls 1 to 20", 0, 20);
  print("calls 21 to 100", 20, 100);
  print("calls 101 to 1,000", 100, 1000);
}

void time_chain(cudaStream_t stream) {
  cudaGraph_t graph = capture_chain(stream, kSize);
  cudaGraphExec_t exec = nullptr;
  const auto instantiate = [&] { must(cudaGraphInstantiate(&exec, graph, 0)); };
  const auto launch = [&] { must(cudaGraphLaunch(exec, stream)); };
  const auto wait = [&] { must(cudaStreamSynchronize(stream)); };
  const auto round_trip = [&] {
    launch();
    wait();
  };
  print_median("Graph/Instantiate/shape:chain/nodes:100", instantiate,
               [&] { must(cudaGraphExecDestroy(exec)); });
  instantiate();
  print_median("Graph/LaunchCall/shape:chain/nodes:100", launch, wait);
  print_median("Graph/RoundTrip/shape:chain/nodes:100", round_trip, [] {});
}

// A graph this large does not fit in a core's own cache.
void time_large_chain(cudaStream_t stream) {
  cudaGraph_t graph = capture_chain(stream, 10 * kSize);
  cudaGraphExec_t exec = nullptr;
  print_median(
      "Graph/Instantiate/shape:chain/nodes:1000",
      [&] { must(cudaGraphInstantiate(&exec, graph, 0)); },
      [&] { must(cudaGraphExecDestroy(exec)); }, kIterations / 10);
}

void time_while(cudaStream_t stream) {
  int* trip = nullptr;
  must(cudaMalloc(&trip, sizeof(int)));
  must(cudaMemset(trip, 0, sizeof(int)));
  must(cudaDeviceSynchronize());

  cudaGraph_t graph = nullptr;
  must(cudaGraphCreate(&graph, 0));
  cudaGraphNodeParams loop{};
  loop.type = cudaGraphNodeTypeConditional;
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  must(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                        cudaGraphCondAssignDefault));
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  must(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
#else
  must(cudaGraphAddNode(&node, graph, nullptr, 0, &loop));
#endif
  cudaGraph_t body = loop.conditional.phGraph_out[0];
  must(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0,
                                     cudaStreamCaptureModeGlobal));
  std::vector<void*> arguments = {&trip, &loop.conditional.handle};
  must(cudaLaunchKernel(count_trip, 1, 1, arguments.data(), 0, stream));
  must(cudaStreamEndCapture(stream, &body));

  cudaGraphExec_t exec = nullptr;
  must(cudaGraphInstantiate(&exec, graph, 0));
  const auto round_trip = [&] {
    must(cudaGraphLaunch(exec, stream));
    must(cudaStreamSynchronize(stream));
  };
  print_median("Conditional/While/trips:100", round_trip, [] {});
}

}  // namespace

int main() {
  time_start();
  cudaStream_t stream = nullptr;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  time_one_node(stream);
  time_chain(stream);
  time_while(stream);
  time_large_chain(stream);
}
