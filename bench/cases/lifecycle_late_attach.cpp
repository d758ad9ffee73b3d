// A profiler that attaches and detaches while graphs that were made before it are in use.
#include <fmt/format.h>

#include "bench/worker/registry.h"
#include "bench/worker/work/loops.h"
#include "bench/worker/work/workload.h"

namespace graphbench::worker {
namespace {

constexpr unsigned kSize = 100;
constexpr unsigned kLaunches = 100;
constexpr int kProfiles = 3;

void late_attach(Scenario& scenario) {
  const Stream& stream = scenario.stream;
  Workload chain(make_topology("chain", kSize), Workload::Kernels::checked);
  const DeviceLoop loop(kSize);
  const Graph chain_graph = chain.build();
  const Graph loop_graph = loop.build_while();
  const GraphExec chain_exec = instantiate(chain_graph);
  const GraphExec loop_exec = instantiate(loop_graph);

  unsigned loops = 0;
  const auto launch_both = [&](const std::string& phase) {
    scenario.phases.enter(phase);
    for (unsigned i = 0; i < kLaunches; ++i, ++loops) {
      chain.run(chain_exec, stream);
      launch(loop_exec, stream);
      synchronize(stream);
    }
    chain.verify();
    loop.verify(loops);
  };

  launch_both("BeforeProfile");
  for (int profile = 1; profile <= kProfiles; ++profile) {
    scenario.open_profile(fmt::format("ProfilerAttach{}", profile));
    launch_both(fmt::format("InProfile{}", profile));
    scenario.profile.expect({std::uint64_t{kLaunches} * kSize, kLaunches});
    scenario.phases.enter(fmt::format("ProfilerDetach{}", profile));
    scenario.profile.close();
    launch_both(fmt::format("AfterProfile{}", profile));
  }
}

const Registration late_attaches{{.name = "Lifecycle/LateAttach",
                                  .scenario = late_attach,
                                  .lifecycle = {Point{}},
                                  .states = {kNoProfiler, kCuptiLate, kNsysGraph, kNsysNode}}};

}  // namespace
}  // namespace graphbench::worker
