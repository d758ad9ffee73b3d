// A WHILE graph that is launched again before it has ended, which faults under compute-sanitizer.
#include "bench/worker/registry.h"
#include "bench/worker/work/loops.h"

namespace graphbench::worker {
namespace {

constexpr unsigned kTrips = 100;

void queued_conditional(Scenario& scenario) {
  const DeviceLoop loop(kTrips);
  const GraphExec exec = instantiate(loop.build_while());
  scenario.phases.enter("Alone");
  launch(exec, scenario.stream);
  synchronize(scenario.stream);
  scenario.phases.enter("Queued");
  loop.verify(1 + replay(exec, scenario.stream));
}

const Registration queued{{.name = "Lifecycle/QueuedConditional",
                           .scenario = queued_conditional,
                           .lifecycle = {Point{}},
                           .states = {kNoProfiler, kSanitizer}}};

}  // namespace
}  // namespace graphbench::worker
