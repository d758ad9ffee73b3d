// What CUPTI's own steps cost in a process that is already running.
#include "bench/worker/profiling/profiler.h"
#include "bench/worker/registry.h"

namespace graphbench::worker {
namespace {

/// Goes through every step, and reports the one named.
void time_step(Scenario& scenario, const std::string& wanted) {
  Profile& profile = scenario.profile;
  const auto trace_fixed_work = [&] {
    scenario.phases.enter("ProfilerTrace");
    profile.expect(run_fixed_work(scenario.stream));
    synchronize_device();
  };
  run_fixed_work(scenario.stream);  // so that no step pays for loading its kernels

  std::map<std::string, Clocks> took;
  took["Attach"] = scenario.open_profile(kAttachPhase);
  trace_fixed_work();
  took["Flush"] = scenario.phases.time("ProfilerFlush", [&] { profile.flush(); });
  took["Stop"] = scenario.phases.time("ProfilerStop", [&] { profile.stop(); });
  profile.flush();
  took["Finalize"] = scenario.phases.time("ProfilerFinalize", [&] { profile.finalize(); });
  if (wanted == "Reattach") {
    profile.prove();  // resets the counts, so that the second profile must show its own records
    took["Reattach"] = scenario.open_profile("ProfilerReattach");
    trace_fixed_work();
    profile.close();
  }
  scenario.report(took.at(wanted));
}

Case step_case(const std::string& step) {
  return {.name = "Profiler/" + step,
          .scenario = [step](Scenario& scenario) { time_step(scenario, step); },
          .standard = {Point{}},
          .states = {kCuptiKernel},
          // These rows are off by default, because a process for each would add a third to the time
          // of a plain run.
          .arrange = [](const Point&, protocol::Row& row) { row.default_state = false; }};
}

const Registration attach{step_case("Attach")};
const Registration flush{step_case("Flush")};
const Registration stop{step_case("Stop")};
const Registration finalize{step_case("Finalize")};
const Registration reattach{step_case("Reattach")};

}  // namespace
}  // namespace graphbench::worker
