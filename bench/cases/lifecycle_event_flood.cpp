// Many traced events from many threads, which has corrupted the heap with per-thread buffers.
#include <future>

#include "bench/worker/registry.h"
#include "bench/worker/work/loops.h"

namespace graphbench::worker {
namespace {

// A launch makes two events: the call and the kernel.
constexpr unsigned kThreads = 8;
constexpr unsigned kLaunchesInThread = 14'000;
constexpr unsigned kLaunchesInBatch = 500;

void launch_many(int device, const KernelCall& call) {
  check(cudaSetDevice(device), "cudaSetDevice");
  Stream stream = make_stream();
  for (unsigned i = 1; i <= kLaunchesInThread; ++i) {
    launch(call, stream);
    if (i % kLaunchesInBatch == 0) synchronize(stream);
  }
  stream.reset();
  throw_deferred_error();
}

void event_flood(Scenario& scenario) {
  std::vector<DeviceLoop> counters;
  while (counters.size() < kThreads) counters.emplace_back(1);
  const bool shares_buffers =
      scenario.axes.has("buffers") && scenario.axes.text("buffers") == "shared";
  scenario.open_profile(kAttachPhase, shares_buffers ? Buffers::shared : Buffers::per_thread);

  scenario.phases.enter("Flood");
  std::vector<std::future<void>> threads;
  threads.reserve(kThreads);
  for (const DeviceLoop& counter : counters) {
    threads.push_back(
        std::async(std::launch::async, launch_many, current_device(), counter.trip().front()));
  }
  for (std::future<void>& thread : threads) thread.get();
  for (const DeviceLoop& counter : counters) counter.verify(kLaunchesInThread);
  scenario.profile.expect({.kernels = std::uint64_t{kThreads} * kLaunchesInThread});

  scenario.phases.enter("ProfilerDetach");
  scenario.profile.close();
}

void arrange_buffers(const Point& point, protocol::Row& row) {
  row.nsys_config["CuptiUsePerThreadBuffer"] =
      Axes(point).text("buffers") == "shared" ? "false" : "true";
}

const Registration unprofiled{{.name = "Lifecycle/EventFlood",
                               .scenario = event_flood,
                               .lifecycle = {Point{}},
                               .states = {kNoProfiler}}};
const Registration profiled{{.name = "Lifecycle/EventFlood",
                             .scenario = event_flood,
                             .lifecycle = grid({{"buffers", {"per-thread", "shared"}}}),
                             .states = {kCuptiKernel, kNsysNode},
                             .arrange = arrange_buffers}};

}  // namespace
}  // namespace graphbench::worker
