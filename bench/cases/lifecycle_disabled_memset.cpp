// Two kernels with a memset between them, which is then disabled. It should still keep them in
// order, as an empty node would. With driver 580 the second kernel starts before the first ends.
#include "bench/worker/registry.h"
#include "bench/worker/replay/checked_replay.h"

namespace graphbench::worker {
namespace {

void disabled_memset(Scenario& scenario) {
  constexpr unsigned kFirstKernelCycles = 100'000;
  const Skeleton chain{
      {{{NodeKind::kernel}},
       {.operation = {NodeKind::memset}, .edges = {{0}}, .change = NodeChange::enabling},
       {{NodeKind::kernel}, {{1}}}}};
  CheckedReplay checked(chain, scenario.stream);
  checked.run([](StandInNodes& built) { built.nodes[0].argument.cycles = kFirstKernelCycles; });
  scenario.phases.enter("Check");
  checked.verify();
}

const Registration disabled{{.name = "Lifecycle/DisabledMemset",
                             .scenario = disabled_memset,
                             .lifecycle = {Point{}},
                             .states = {kNoProfiler}}};

}  // namespace
}  // namespace graphbench::worker
