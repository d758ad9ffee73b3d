// A user's program with a stopwatch of its own, for tap_overhead.py. It adds lines of "NAME
// MICROSECONDS" to the file that its argument names.
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <string>
#include <vector>

namespace {

using Times = std::vector<double>;

__global__ void empty() {}

void check(int error) {
  if (error != 0) std::abort();
}

template <typename Call>
double microseconds_of(Call call) {
  const auto began = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began)
      .count();
}

double median(Times times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

double mean(const Times& times) {
  return std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
}

template <typename Pointer>
Pointer driver_function(const char* name, const char* file = "libcuda.so.1") {
  void* library = dlopen(file, RTLD_NOW);
  check(static_cast<int>(library == nullptr));
  return reinterpret_cast<Pointer>(dlsym(library, name));
}

/// The calls of a step, from one library.
struct Route {
  int (*launch)(cudaGraphExec_t, cudaStream_t);
  int (*synchronize)(cudaStream_t);
  Times calls;
  Times steps;

  explicit Route(const char* file)
      : launch(driver_function<decltype(launch)>("cuGraphLaunch", file)),
        synchronize(driver_function<decltype(synchronize)>("cuStreamSynchronize", file)) {}

  void step(cudaGraphExec_t executable, cudaStream_t stream) {
    calls.push_back(microseconds_of([&] { check(launch(executable, stream)); }));
    steps.push_back(calls.back() + microseconds_of([&] { check(synchronize(stream)); }));
  }
};

void time_chain(int number, unsigned nodes, cudaStream_t stream, std::ostream& out) {
  const auto report = [&](const char* name, double time) {
    out << name << "/graph:" << number << ' ' << time << '\n';
  };
  const auto begin_capture = driver_function<int (*)(cudaStream_t, int)>("cuStreamBeginCapture_v2");
  const auto end_capture =
      driver_function<int (*)(cudaStream_t, cudaGraph_t*)>("cuStreamEndCapture");
  const auto instantiate =
      driver_function<int (*)(cudaGraphExec_t*, cudaGraph_t, unsigned long long)>(
          "cuGraphInstantiateWithFlags");
  // The second route goes round the tap. The two alternate, so that both meet the same host.
  Route tapped("libcuda.so.1");
  Route direct("libgraphbench-driver.so");

  cudaGraph_t graph = nullptr;
  report(
      "Capture", microseconds_of([&] {
        check(begin_capture(stream, 0));
        for (unsigned node = 0; node < nodes; ++node)
          check(cudaLaunchKernel(reinterpret_cast<const void*>(empty), 1, 1, nullptr, 0, stream));
        check(end_capture(stream, &graph));
      }));
  cudaGraphExec_t executable = nullptr;
  report("Instantiate", microseconds_of([&] { check(instantiate(&executable, graph, 0)); }));
  report("FirstLaunch", microseconds_of([&] { check(tapped.launch(executable, stream)); }));
  check(cudaStreamSynchronize(stream));

  for (unsigned step = 0; step < 200'000 / (nodes + 30); ++step) {
    tapped.step(executable, stream);
    direct.step(executable, stream);
  }
  report("LaunchCall", median(tapped.calls));
  report("added-to-call-median", median(tapped.calls) - median(direct.calls));
  report("added-to-call-mean", mean(tapped.calls) - mean(direct.calls));
  report("added-to-step-mean", mean(tapped.steps) - mean(direct.steps));
  report("step-mean", mean(direct.steps));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ofstream out(argv[1], std::ios::app);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaLaunchKernel(reinterpret_cast<const void*>(empty), 1, 1, nullptr, 0, stream));
  check(cudaStreamSynchronize(stream));
  int number = 0;
  for (const unsigned nodes : {10, 100, 1000}) time_chain(++number, nodes, stream, out);
  return out.flush() ? 0 : 1;
}
