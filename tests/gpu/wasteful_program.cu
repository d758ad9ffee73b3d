// A user's program with one fault, which its first argument names. With a second argument the fault
// is fixed. It prints its mean step.
#include <cuda_runtime.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace {

using Clock = std::chrono::steady_clock;

constexpr int kValues = 1 << 22;

__global__ void relax(float* values, int count) {
  const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index < count) values[index] = values[index] * 0.5F + 1;
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

void work_on_host(int microseconds) {
  const Clock::time_point until = Clock::now() + std::chrono::microseconds(microseconds);
  while (Clock::now() < until) {
  }
}

class Steps {
 public:
  explicit Steps(bool is_fixed) : is_fixed_(is_fixed) {
    check(cudaStreamCreate(&stream_));
    check(cudaMalloc(&values_, kValues * sizeof(float)));
    check(cudaMallocHost(&pinned_, sizeof(float)));
    cudaMemPool_t pool = nullptr;
    std::uint64_t kept_bytes = UINT64_MAX;
    check(cudaDeviceGetDefaultMemPool(&pool, 0));
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
    for (cudaEvent_t& event : events_) check(cudaEventCreate(&event));
    for (int form = 0; form < 2; ++form) graphs_.at(form) = instantiate(capture(20 + form));
  }

  void eager(int /*step*/) {
    is_fixed_ ? launch() : launch_kernels(20, kValues / 64);
    wait();
  }

  void busy(int /*step*/) {
    launch_kernels(20, kValues);
    if (is_fixed_) return;
    // Nothing is lost, since the GPU is far behind.
    std::size_t bytes = 0;
    check(cudaMemGetInfo(&bytes, &bytes));
  }

  void rebuild(int step) {
    if (!is_fixed_ && step % 3 == 0) replace_graph(capture(20));
    launch();
    wait();
  }

  void failed_update(int step) {
    if (!is_fixed_) {
      cudaGraph_t graph = capture(20 + step % 2);
      cudaGraphExecUpdateResultInfo refusal{};
      cudaGraphExecUpdate(graphs_[0], graph, &refusal) == cudaSuccess
          ? check(cudaGraphDestroy(graph))
          : replace_graph(graph);
      cudaGetLastError();
    }
    launch(is_fixed_ ? step % 2 : 0);
    wait();
  }

  void sync(int step) {
    work_on_host(100);
    for (int part = 0; part < 4; ++part) launch();
    check(cudaMemcpyAsync(pinned_, values_, sizeof(float), cudaMemcpyDeviceToHost, stream_));
    check(cudaEventRecord(events_.at(step % 2), stream_));
    check(cudaEventSynchronize(events_.at((step + (is_fixed_ ? 1 : 0)) % 2)));
  }

  void slow_call(int /*step*/) {
    int rate = 0;
    if (!is_fixed_) check(cudaDeviceGetAttribute(&rate, cudaDevAttrClockRate, 0));
    launch();
    wait();
  }

  void leak(int /*step*/) {
    void* scratch = nullptr;
    check(cudaMallocAsync(&scratch, 1024, stream_));
    launch();
    if (is_fixed_) check(cudaFreeAsync(scratch, stream_));
    check(cudaEventRecord(events_[0], stream_));
    check(cudaEventSynchronize(events_[0]));
  }

  void pin_much() { check(cudaMallocHost(&pinned_, std::size_t{2} << 30)); }

  void pause_between_captures() {
    for (int graph = 0; graph < 8; ++graph) {
      work_on_host(50'000);
      replace_graph(capture(20));
    }
  }

  void build_unused_graphs() {
    for (int graph = 0; graph < 100; ++graph) instantiate(capture(1000));
  }

  void wait() { check(cudaStreamSynchronize(stream_)); }

 private:
  void launch_kernels(int kernels, int count) {
    std::array<void*, 2> arguments = {&values_, &count};
    for (int kernel = 0; kernel < kernels; ++kernel) {
      // One kernel again and again, with no wait, would be no loop.
      kernel % 10 == 9 && count == kValues
          ? check(cudaMemsetAsync(values_, 0, 4, stream_))
          : check(cudaLaunchKernel(reinterpret_cast<void*>(relax), count / 256, 256,
                                   arguments.data(), 0, stream_));
    }
  }

  cudaGraph_t capture(int kernels) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    launch_kernels(kernels, kValues / 64);
    check(cudaStreamEndCapture(stream_, &graph));
    return graph;
  }

  static cudaGraphExec_t instantiate(cudaGraph_t graph) {
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph));
    check(cudaGraphDestroy(graph));
    return executable;
  }

  void replace_graph(cudaGraph_t graph) {
    check(cudaGraphExecDestroy(graphs_[0]));
    graphs_[0] = instantiate(graph);
  }

  void launch(int form = 0) { check(cudaGraphLaunch(graphs_.at(form), stream_)); }

  bool is_fixed_;
  cudaStream_t stream_ = nullptr;
  float* values_ = nullptr;
  float* pinned_ = nullptr;
  std::array<cudaEvent_t, 2> events_{};
  std::array<cudaGraphExec_t, 2> graphs_{};
};

}  // namespace

int main(int argc, char** argv) {
  constexpr int kSteps = 600;
  const std::map<std::string, void (Steps::*)(int)> faults = {
      {"eager", &Steps::eager},     {"busy", &Steps::busy},
      {"rebuild", &Steps::rebuild}, {"failed_update", &Steps::failed_update},
      {"sync", &Steps::sync},       {"slow_call", &Steps::slow_call},
      {"leak", &Steps::leak}};
  const std::map<std::string, void (Steps::*)()> faults_of_start = {
      {"pinning", &Steps::pin_much},
      {"capture_pause", &Steps::pause_between_captures},
      {"unused_graph", &Steps::build_unused_graphs}};
  if (argc < 2) return 2;
  if (int status = 0; argv[1] == std::string("fork")) {
    check(cudaGetDeviceCount(&status));
    if (fork() != 0) return wait(&status) > 0 && status == 0 ? 0 : 1;
  }
  const bool is_of_steps = faults.count(argv[1]) > 0;
  const auto step = is_of_steps ? faults.at(argv[1]) : &Steps::eager;
  Steps steps(argc > 2 || !is_of_steps);
  if (faults_of_start.count(argv[1]) > 0) (steps.*faults_of_start.at(argv[1]))();
  const Clock::time_point began = Clock::now();
  for (int number = 0; number < kSteps; ++number) (steps.*step)(number);
  steps.wait();
  std::printf("mean_step=%.1f\n",
              std::chrono::duration<double, std::micro>(Clock::now() - began).count() / kSteps);
}
