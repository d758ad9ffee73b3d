// What a graph costs to instantiate and to launch, and the same work on a stream.
#include "bench/worker/latch.h"
#include "bench/worker/registry.h"
#include "bench/worker/workload.h"

namespace graphbench::worker {
namespace {

void instantiate_graph(Trial& trial, Workload& work) {
  const Stream& stream = trial.stream();
  const Graph graph = work.build();
  trial.measure([&](Stopwatch& watch) {
    GraphExec exec;
    watch.time([&] { exec = instantiate(graph); });
    work.prove(exec, stream);
  });
}

void first_launch(Trial& trial, Workload& work) {
  const Stream& stream = trial.stream();
  const Graph graph = work.build();
  trial.measure([&](Stopwatch& watch) {
    const GraphExec exec = instantiate(graph);
    watch.time([&] { work.run(exec, stream); });
  });
}

void launch_call(Trial& trial, Workload& work) {
  const Stream& stream = trial.stream();
  const GraphExec exec = instantiate(work.build());
  trial.measure([&](Stopwatch& watch) {
    watch.time([&] { work.launch(exec, stream); });
    synchronize(stream);
  });
}

void round_trip(Trial& trial, Workload& work) {
  const Stream& stream = trial.stream();
  const GraphExec exec = instantiate(work.build());
  work.prove(exec, stream);
  trial.measure([&](Stopwatch& watch) { watch.time([&] { work.run(exec, stream); }); });
}

void device_time(Trial& trial, Workload& work) {
  const Stream& stream = trial.stream();
  const GraphExec exec = instantiate(work.build());
  Latch latch;
  work.run(exec, stream);
  trial.measure([&](Stopwatch& watch) {
    double on_device = 0;
    watch.time([&] { on_device = latch.time(stream, [&] { work.launch(exec, stream); }); });
    watch.report(on_device);
  });
}

void stream_round_trip(Trial& trial, Workload& work) {
  const Stream& stream = trial.stream();
  trial.measure([&](Stopwatch& watch) {
    watch.time([&] {
      for (const KernelCall& call : work.calls()) launch(call, stream);
      synchronize(stream);
    });
    work.expect_run();
  });
}

const Grid chains = grid({{"shape", {"chain"}}, {"nodes", {1, 10, 100, 1000}}});

const Registration instantiations{{"Graph/Instantiate", on_workload(instantiate_graph), chains}};
const Registration first_launches{{"Graph/FirstLaunch", on_workload(first_launch), chains}};
const Registration launch_calls{{"Graph/LaunchCall", on_workload(launch_call), chains}};
const Registration round_trips{{"Graph/RoundTrip", on_workload(round_trip), chains}};
const Registration device_times{{"Graph/DeviceTime", on_workload(device_time), chains}};
const Registration stream_round_trips{{"Stream/RoundTrip", on_workload(stream_round_trip), chains}};

}  // namespace
}  // namespace graphbench::worker
