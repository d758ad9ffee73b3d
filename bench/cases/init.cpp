// Start-up. Each row shows one phase of a cold start; bench/worker/cold_start.cpp does the work.
#include "bench/worker/cold_start.h"
#include "bench/worker/registry.h"

namespace graphbench::worker {
namespace {

Case phase_case(const char* phase, std::vector<State> states = {State::none, State::cupti_kernel}) {
  return {.name = std::string("Init/") + phase,
          .states = std::move(states),
          .isolation = protocol::Isolation::cold_start,
          .phase = phase};
}

const Registration first_start{{.name = "Init/FirstStart",
                                .states = {State::none},
                                .isolation = protocol::Isolation::first_start,
                                .phase = protocol::kTotalPhase}};
const Registration process{phase_case(protocol::kProcessPhase)};
const Registration load_driver{phase_case("LoadDriver")};
const Registration profiler_attach{phase_case("ProfilerAttach", {State::cupti_kernel})};
const Registration cu_init{phase_case("cuInit")};
const Registration context{phase_case("Context")};
const Registration module_load{phase_case("ModuleLoad")};
const Registration first_kernel{phase_case("FirstKernel")};
const Registration total{phase_case(protocol::kTotalPhase)};
const Registration runtime{phase_case(kRuntimePhase)};
const Registration process_exit{phase_case(protocol::kExitPhase)};

}  // namespace
}  // namespace graphbench::worker
