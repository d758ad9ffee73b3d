// A user's program with graphs, for the fake driver. Its arguments are steps, such as
// "graph:3 launch:20". Its script's place is "end".
#include <cuda.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <thread>

#include "tests/fakes/script.h"

namespace {

void check(int result) {
  if (result == 0) return;
  std::printf("a call returned %d\n", result);
  std::exit(1);
}

CUgraph capture(int kernels) {
  check(cuStreamBeginCapture(nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL));
  for (int kernel = 0; kernel < kernels; ++kernel)
    check(cuLaunchKernel(nullptr, 1, 2, 3, 4, 5, 6, 7, nullptr, nullptr, nullptr));
  CUgraph graph = nullptr;
  check(cuStreamEndCapture(nullptr, &graph));
  return graph;
}

class Steps {
 public:
  void run(const std::string& step) {
    const std::size_t colon = step.find(':');
    text_ = colon < step.size() ? step.substr(colon + 1) : "";
    const int number = static_cast<int>(std::strtol(text_.c_str(), nullptr, 10));
    const std::map<std::string, std::function<void()>> steps = {
        {"init", [] { check(cuInit(0)); }},
        {"start", [] { start(); }},
        {"graph", [&] { instantiate(number); }},
        {"launch", [&] { launch(number); }},
        {"update", [&] { update(); }},
        {"graphs", [&] { make_graphs(number); }},
        {"range", [&] { range_ = text_; }},
        {"lookup", [&] { look_up_launch(number); }},
        {"captures", [&] { launch_beside_captures(number); }},
        {"fork", [&] { fork_and_wait(); }},
        {"cupti", [&] { call_cupti(); }}};
    steps.at(step.substr(0, colon))();
  }

 private:
  static void start() {
    CUcontext context = nullptr;
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, 0));
  }

  void instantiate(int kernels) {
    CUgraph graph = capture(kernels);
    check(cuGraphInstantiateWithFlags(&executable_, graph, 0));
    check(cuGraphDestroy(graph));
  }

  void launch(int times) const {
    for (int each = 0; each < times; ++each) {
      if (!range_.empty()) nvtxRangePushA(range_.c_str());
      check(launch_(executable_, nullptr));
      check(cuStreamSynchronize(nullptr));
      if (!range_.empty()) nvtxRangePop();
    }
  }

  void update() const {
    CUgraph graph = capture(1);
    check(cuGraphExecUpdate(executable_, graph, nullptr));
    check(cuGraphDestroy(graph));
  }

  void make_graphs(int count) {
    for (int graph = 0; graph < count; ++graph) {
      instantiate(1);
      launch(2);
    }
  }

  /// As the CUDA runtime does, with these flags.
  void look_up_launch(int flags) {
    void* found = nullptr;
    check(cuGetProcAddress("cuGetProcAddress", &found, 12000, 0, nullptr));
    check(reinterpret_cast<decltype(&cuGetProcAddress)>(found)("cuGraphLaunch", &found, 12000,
                                                               flags, nullptr));
    launch_ = reinterpret_cast<decltype(launch_)>(found);
  }

  void launch_beside_captures(int times) const {
    std::atomic<bool> is_done = false;
    std::thread capturer([&] {
      while (!is_done) check(cuGraphDestroy(capture(1)));
    });
    launch(times);
    is_done = true;
    capturer.join();
  }

  /// The child does the remaining steps first, and then the parent does.
  static void fork_and_wait() {
    int status = 0;
    if (const pid_t child = fork(); child != 0) check(waitpid(child, &status, 0) < 0 ? 1 : status);
  }

  void call_cupti() const {
    void* cupti = dlopen("libcupti.so.1", RTLD_NOW);
    check(reinterpret_cast<int (*)(int)>(dlsym(cupti, text_.c_str()))(0));
  }

  std::string text_;
  std::string range_;
  CUgraphExec executable_ = nullptr;
  decltype(&cuGraphLaunch) launch_ = cuGraphLaunch;
};

}  // namespace

int main(int argc, char** argv) {
  Steps steps;
  for (const char* step : std::span(argv + 1, argv + argc)) steps.run(step);
  std::fflush(stdout);
  return fake::arrive("end");
}
