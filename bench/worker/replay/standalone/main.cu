// Times each step of the graph's life.
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "bench/worker/replay/replay.h"
#include "bench/worker/replay/standalone/recorded.h"

namespace graphbench::worker {
namespace {

Skeleton skeleton_from_tables() {
  Skeleton skeleton = recorded_graph;
  for (const NodeLine& line : recorded_nodes) {
    const OperationLine& operation = recorded_operations.begin()[line.operation];
    skeleton.nodes.push_back({{operation.kind},
                              {},
                              static_cast<std::uint32_t>(line.owner),
                              line.body,
                              line.duration_ns,
                              static_cast<NodeChange>(line.change)});
    operation.set_fields(skeleton.nodes.back().operation);
  }
  for (const EdgeLine& line : recorded_edges) {
    skeleton.nodes[line.to].edges.push_back(
        {line.from, static_cast<EdgePort>(line.port), line.is_programmatic != 0});
  }
  return skeleton;
}

double now_us() {
  const auto since_epoch = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::micro>(since_epoch).count();
}

/// Runs `before`, `timed` and `after` 5 to 1,000 times, for about 0.3 s, and times only `timed`.
template <typename Before, typename Timed, typename After>
void measure(const char* name, Before before, Timed timed, After after) {
  std::vector<double> times;
  const double deadline = now_us() + 3e5;
  while (times.size() < 5 || (times.size() < 1000 && now_us() < deadline)) {
    before();
    const double began = now_us();
    timed();
    times.push_back(now_us() - began);
    after();
  }
  const double first = times.front();
  std::sort(times.begin(), times.end());
  std::printf("%-12s %12.2f %12.2f %8zu\n", name, times[times.size() / 2], first, times.size());
}

void describe_machine() {
  cudaDeviceProp gpu{};
  int driver = 0;
  check(cudaGetDeviceProperties(&gpu, current_device()), "cudaGetDeviceProperties");
  check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  std::printf("%s, driver for CUDA %d.%d\n", gpu.name, driver / 1000, driver % 1000 / 10);
}

void run() {
  describe_machine();
  for (const char* note : recorded_notes) std::printf("%s\n", note);
  const Stream stream = make_stream();
  CopyBuffers buffers;
  Replay graph(make_stand_ins(skeleton_from_tables(), buffers), stream);
  if (graph.adapted_nodes() > 0)
    std::printf("Nodes that lost a feature which this GPU lacks: %u\n", graph.adapted_nodes());

  const auto nothing = [] {};
  const auto instantiate = [&] { graph.instantiate(); };
  const auto usual_updates = [&] { graph.update_if_usual(); };
  const auto launch = [&] { graph.launch(); };
  const auto wait = [&] { synchronize(stream); };
  const auto launch_and_wait = [&] { launch(), wait(); };
  const auto wait_and_destroy = [&] { wait(), graph.destroy_exec(); };

  std::printf("\n%-12s %12s %12s %8s\n", "", "median (us)", "first (us)", "times");
  measure(
      graph.skeleton().is_captured ? "Capture" : "Build", [&] { graph.destroy_graph(); },
      [&] { graph.build(); }, nothing);
  measure("Instantiate", nothing, instantiate, wait_and_destroy);
  measure("FirstLaunch", instantiate, launch, wait_and_destroy);
  graph.prepare();
  launch_and_wait();
  if (graph.skeleton().has_updates())
    measure(
        "Update", nothing, [&] { graph.update(); }, launch_and_wait);
  measure("LaunchCall", usual_updates, launch, wait);
  measure("RoundTrip", usual_updates, launch_and_wait, nothing);
}

}  // namespace
}  // namespace graphbench::worker

int main() {
  try {
    graphbench::worker::run();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
