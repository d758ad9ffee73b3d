// Processes that replay a fork/join graph on one GPU, which has ended in error 700 and Xid 31.
#include "bench/worker/barrier.h"
#include "bench/worker/registry.h"
#include "bench/worker/work/fork_join.h"
#include "bench/worker/work/graph_building.h"

namespace graphbench::worker {
namespace {

constexpr Nanoseconds kReplayTime = 500 * kMillisecond;
constexpr Nanoseconds kReplayTimeInSoak = 5 * kSecond;
constexpr Nanoseconds kLongestWait = 30 * kSecond;
constexpr std::size_t kCpuTimedReplays = 20;

void shared_gpu(Scenario& scenario) {
  const Axes& axes = scenario.axes;
  const Stream& stream = scenario.stream;
  const ForkJoin work(axes.number("forks"), axes.text("memory") == "pinned"
                                                ? ForkJoin::Memory::pinned
                                                : ForkJoin::Memory::device);
  scenario.open_profile(kAttachPhase);
  scenario.phases.enter("Prepare");
  const auto enqueue = [&] { work.enqueue(stream); };
  const GraphExec exec =
      axes.text("launch") == "graph" ? instantiate(capture(stream, enqueue)) : nullptr;

  unsigned replays = 0;
  const auto replay_and_check = [&](bool reads_cpu = false) {
    work.set_input(++replays, stream);
    Stopwatch watch(reads_cpu);
    watch.time([&] {
      exec ? launch(exec, stream) : enqueue();
      synchronize(stream);
    });
    work.check_output(replays, stream);
    return watch;
  };
  replay_and_check();

  const Barrier barrier(scenario.request.barrier_folder, axes.number("processes"));
  scenario.phases.enter("AwaitOthers");
  barrier.wait_for_all(kLongestWait);
  scenario.phases.enter("Replay");
  std::vector<double> times;
  const Nanoseconds end =
      monotonic_now() + (scenario.request.soak ? kReplayTimeInSoak : kReplayTime);
  do {
    times.push_back(replay_and_check().value_ns().value());
  } while (monotonic_now() < end);
  std::vector<Stopwatch> cpu_timed;
  while (cpu_timed.size() < kCpuTimedReplays) cpu_timed.push_back(replay_and_check(true));
  // A process that has finished keeps replaying, untimed, so that the others do not time a GPU that
  // they have to themselves.
  barrier.announce_finished();
  while (!barrier.have_all_finished() && monotonic_now() < end + kLongestWait) replay_and_check();

  scenario.sample = summarize(times);
  scenario.sample->cpu_ns = cpu_time_ns(cpu_timed);
  scenario.profile.expect({std::uint64_t{replays} * work.kernel_count(), exec ? replays : 0});
  scenario.phases.enter("ProfilerDetach");
  scenario.profile.close();
}

void arrange_processes(const Point& point, protocol::Row& row) {
  row.copies = static_cast<int>(Axes(point).number("processes"));
  row.copies_meet = row.copies > 1;
}

Grid variants(int forks, const char* launch, std::vector<AxisValue> memory,
              std::vector<AxisValue> processes) {
  return grid({{"forks", {forks}},
               {"launch", {launch}},
               {"memory", std::move(memory)},
               {"processes", std::move(processes)}});
}

const Registration reported{{.name = "Lifecycle/SharedGpu",
                             .scenario = shared_gpu,
                             .lifecycle = variants(2, "graph", {"pinned", "device"}, {2}),
                             .states = {kNoProfiler, kCuptiKernel, kNsysGraph, kNsysNode},
                             .arrange = arrange_processes}};
const Registration controls{{.name = "Lifecycle/SharedGpu",
                             .scenario = shared_gpu,
                             .lifecycle = variants(2, "graph", {"pinned"}, {4}) +
                                          variants(2, "graph", {"pinned", "device"}, {1}) +
                                          variants(2, "streams", {"pinned"}, {2}) +
                                          variants(1, "graph", {"pinned"}, {2}),
                             .states = {kNoProfiler},
                             .arrange = arrange_processes}};

}  // namespace
}  // namespace graphbench::worker
