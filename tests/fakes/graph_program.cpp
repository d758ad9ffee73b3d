// A user's program with graphs, for the fake driver. Its arguments are steps, such as
// "graph:3 launch:20". Its script's place is "end".
#include <cuda.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <thread>
#include <vector>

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
        {"loop", [&] { launch_loop_with_updates(number); }},
        {"rotate", [&] { launch_in_rotation(number); }},
        {"graphs", [&] { make_graphs(number); }},
        {"range", [&] { ranges_ = {text_}; }},
        {"nest", [&] { ranges_.push_back(text_); }},
        {"lookup", [&] { look_up_launch(number); }},
        {"captures", [&] { launch_beside_captures(number); }},
        {"fork", [&] { fork_and_wait(); }},
        {"destroy", [&] { check(cuGraphExecDestroy(executable_)); }},
        {"rebuild", [&] { rebuild(number); }},
        {"copy", [] { copy_to_host(); }},
        {"contexts", [&] { on_threads(number, start); }},
        {"threads", [&] { on_threads(number, [] { check(cuStreamSynchronize(nullptr)); }); }},
        {"serve", [&] { on_threads(number, [&] { launch(INT_MAX); }); }},
        {"lacks", [&] { check(dlsym(RTLD_DEFAULT, text_.c_str()) != nullptr ? 1 : 0); }},
        {"inject", [&] { check(setenv("CUDA_INJECTION64_PATH", text_.c_str(), 1)); }},
        {"names", [] { use_awkward_names(); }},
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
      for (const std::string& range : ranges_) nvtxRangePushA(range.c_str());
      check(launch_(executable_, nullptr));
      check(cuStreamSynchronize(nullptr));
      for (std::size_t open = ranges_.size(); open > 0; --open) nvtxRangePop();
    }
  }

  void update() const {
    CUgraph graph = capture(1);
    check(cuGraphExecUpdate(executable_, graph, nullptr));
    check(cuGraphDestroy(graph));
  }

  /// All of them are in use together, and differ from those of an earlier call.
  void make_graphs(int count) {
    std::vector<CUgraphExec> all;
    ++groups_;
    for (int graph = 0; graph < count; ++graph) {
      instantiate(groups_);
      all.push_back(executable_);
    }
    for (CUgraphExec each : all) {
      executable_ = each;
      launch(2);
    }
  }

  void rebuild(int times) {
    for (int each = 0; each < times; ++each) {
      instantiate(1);
      launch(1);
      check(cuGraphExecDestroy(executable_));
    }
  }

  static void copy_to_host() {
    unsigned runs = 0;
    check(cuMemcpyDtoH(&runs, 0, sizeof runs));
  }

  static void on_threads(int count, const std::function<void()>& work) {
    std::vector<std::jthread> threads(count);
    for (std::jthread& thread : threads) thread = std::jthread(work);
  }

  static void use_awkward_names() {
    for (const wchar_t* name : {L"caf\u00e9", L"\u6b65"}) {
      nvtxRangePushW(name);
      nvtxRangePop();
    }
    nvtxEventAttributes_t event{NVTX_VERSION, sizeof event};
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = "twice";
    nvtxDomainRangePushEx(nvtxDomainCreateA("mine"), &event);
    nvtxDomainRangePop(nvtxDomainCreateA("mine"));
  }

  /// A memset, a kernel, a WHILE node whose body has a kernel, and a semaphore node.
  void launch_loop_with_updates(int times) {
    CUgraph graph = capture(1);
    std::array<CUgraphNode, 2> last_first{};
    std::size_t count = last_first.size();
    check(cuGraphGetNodes(graph, last_first.data(), &count));
    CUgraphNodeParams loop{CU_GRAPH_NODE_TYPE_CONDITIONAL};
    loop.conditional = {.type = CU_GRAPH_COND_TYPE_WHILE, .size = 1};
    CUgraphNodeParams kernel{CU_GRAPH_NODE_TYPE_KERNEL};
    kernel.kernel = {reinterpret_cast<CUfunction>(this), 9, 1, 1, 32, 1, 1};
    CUgraphNodeParams semaphore{CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT};
    std::array<CUgraphNode, 3> added{};
    check(cuGraphAddNode_v2(added.data(), graph, last_first.data(), nullptr, 1, &loop));
    check(cuGraphAddNode_v2(&added[1], loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                            &kernel));
    check(cuGraphAddNode_v2(&added[2], graph, added.data(), nullptr, 1, &semaphore));
    check(cuGraphInstantiateWithFlags(&executable_, graph, 0));
    check(cuGraphExecKernelNodeSetParams(executable_, last_first[0], nullptr));
    for (int each = 0; each < times; ++each) {
      check(cuGraphExecKernelNodeSetParams(executable_, added[1], nullptr));
      launch(1);
    }
    check(cuGraphDestroy(graph));
  }

  void launch_in_rotation(int graphs) {
    std::vector<CUgraphExec> all;
    for (int graph = 0; graph < graphs; ++graph) {
      instantiate(1);
      all.push_back(executable_);
    }
    for (int pass = 0; pass < 6; ++pass) {
      for (CUgraphExec each : all) check(launch_(each, nullptr));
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
      // More could fill the trace while a busy machine keeps the runner from reading it.
      for (int made = 0; made < 50'000 && !is_done; ++made) check(cuGraphDestroy(capture(1)));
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
  std::vector<std::string> ranges_;
  int groups_ = 0;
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
