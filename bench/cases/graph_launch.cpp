// What it costs to launch a graph, and the same work on a stream.
#include <algorithm>

#include "bench/cases/grids.h"
#include "bench/worker/work/latch.h"
#include "bench/worker/work/workload.h"

namespace graphbench::worker {
namespace {

void first_launch(Trial& trial, Workload& work) {
  const Graph graph = work.build();
  trial.measure([&](Stopwatch& watch) {
    const GraphExec exec = instantiate(graph);
    watch.time([&] { work.run(exec, trial.stream()); });
  });
}

void launch_call(Trial& trial, Workload& work) {
  const GraphExec exec = instantiate(work.build());
  trial.measure([&](Stopwatch& watch) {
    watch.time([&] { work.launch(exec, trial.stream()); });
    synchronize(trial.stream());
  });
}

void round_trip(Trial& trial, Workload& work) {
  const GraphExec exec = instantiate(work.build());
  work.prove(exec, trial.stream());
  trial.measure([&](Stopwatch& watch) { watch.time([&] { work.run(exec, trial.stream()); }); });
}

void device_time(Trial& trial, Workload& work) {
  const GraphExec exec = instantiate(work.build());
  Latch latch;
  work.run(exec, trial.stream());
  trial.measure([&](Stopwatch& watch) {
    latch.time(watch, trial.stream(), [&] { work.launch(exec, trial.stream()); });
  });
}

void back_to_back(Trial& trial, Workload& work) {
  const GraphExec exec = instantiate(work.build());
  const unsigned launches = std::clamp(5000 / work.size(), 3U, 200U);
  trial.measure([&](Stopwatch& watch) {
    watch.time([&] {
      for (unsigned i = 0; i < launches; ++i) work.launch(exec, trial.stream());
      synchronize(trial.stream());
    });
    watch.divide(launches);
  });
}

void use_other_streams() {
  constexpr int kStreams = 4;
  constexpr int kKernelsOnEach = 50;
  for (int i = 0; i < kStreams; ++i) {
    const Stream stream = make_stream();
    for (int j = 0; j < kKernelsOnEach; ++j) launch(kernels::empty(), stream);
    synchronize(stream);
  }
}

void round_trip_after_streams(Trial& trial, Workload& work) {
  const GraphExec exec = instantiate(work.build());
  bool is_first = true;
  trial.stop_taking_turns();
  trial.measure([&](Stopwatch& watch) {
    // This runs in the warm-up, because measure() begins with a context switch that would undo its
    // effect.
    if (std::exchange(is_first, false)) use_other_streams();
    watch.time([&] { work.run(exec, trial.stream()); });
  });
}

void stream_round_trip(Trial& trial, Workload& work) {
  trial.measure([&](Stopwatch& watch) {
    watch.time([&] {
      for (const KernelCall& call : work.calls()) launch(call, trial.stream());
      synchronize(trial.stream());
    });
    work.expect_run();
  });
}

const Registration first_launches{{.name = "Graph/FirstLaunch",
                                   .body = on_workload(first_launch),
                                   .standard = chains(),
                                   .full = single_stream_graphs() + other_shapes({10, 100, 1000}),
                                   .states = without_a_ready_graph()}};
const Registration launch_calls{{.name = "Graph/LaunchCall",
                                 .body = on_workload(launch_call),
                                 .standard = chains() + decoder(),
                                 .full = all_shapes()}};
// There is no fan of 10,000 nodes, because each instantiation would take seconds.
const Registration round_trips{
    {.name = "Graph/RoundTrip",
     .body = on_workload(round_trip),
     .standard = chains() + decoder(),
     .full = all_shapes() + shaped({"parallel", "diamonds", "children", "pdl"}, {10000}),
     .metric = {.pace = Pace::device}}};
const Registration device_times{{.name = "Graph/DeviceTime",
                                 .body = on_workload(device_time),
                                 .standard = chains(),
                                 .full = single_stream_graphs() + other_shapes({10, 100}),
                                 .states = without_serializing_tools(),
                                 .metric = {.pace = Pace::device}}};
const Registration throughputs{{.name = "Graph/BackToBack",
                                .body = on_workload(back_to_back),
                                .standard = shaped({"chain"}, {10}),
                                .full = single_stream_graphs() + other_shapes({100})}};
const Registration after_streams{{.name = "Graph/RoundTripAfterStreams",
                                  .body = on_workload(round_trip_after_streams),
                                  .standard = shaped({"chain"}, {1000}),
                                  .full = shaped({"chain"}, {100}) + decoder()}};
const Registration stream_round_trips{{.name = "Stream/RoundTrip",
                                       .body = on_workload(stream_round_trip),
                                       .standard = chains(),
                                       .full = single_stream_graphs(),
                                       .states = without_a_ready_graph()}};

}  // namespace
}  // namespace graphbench::worker
