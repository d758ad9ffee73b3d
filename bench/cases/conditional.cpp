// A loop as a WHILE node, beside the same trips unrolled and driven from the host.
#include "bench/worker/loops.h"
#include "bench/worker/registry.h"

namespace graphbench::worker {
namespace {

void measure_loop_graph(Trial& trial, Graph (DeviceLoop::*build)() const) {
  const Stream& stream = trial.stream();
  const DeviceLoop loop(trial.number("trips"));
  const GraphExec exec = instantiate((loop.*build)());
  loop.verify(
      trial.measure([&](Stopwatch& watch) { watch.time([&] { launch_and_wait(exec, stream); }); }));
}

void while_loop(Trial& trial) {
  measure_loop_graph(trial, &DeviceLoop::build_while);
}

void unrolled_loop(Trial& trial) {
  measure_loop_graph(trial, &DeviceLoop::build_unrolled);
}

void host_loop(Trial& trial) {
  const Stream& stream = trial.stream();
  const DeviceLoop loop(trial.number("trips"));
  loop.verify(
      trial.measure([&](Stopwatch& watch) { watch.time([&] { loop.run_from_host(stream); }); }));
}

const Grid trips = grid({{"trips", {1, 10, 100, 1000}}});

const Registration while_loops{{"Conditional/While", while_loop, trips}};
const Registration unrolled_loops{{"Conditional/Unrolled", unrolled_loop, trips}};
const Registration host_loops{{"Conditional/HostLoop", host_loop, trips}};

}  // namespace
}  // namespace graphbench::worker
