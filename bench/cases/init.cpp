// Start-up. Each row shows one phase of a cold start; bench/worker/cold_start.cpp does the work.
#include <fmt/format.h>

#include "bench/worker/cold_start.h"
#include "bench/worker/registry.h"

namespace graphbench::worker {
namespace {

using protocol::Row;

/// Sets a row's process up as its axes say. Rows at one point share a start.
void arrange_variant(const Point& point, Row& row) {
  for (const auto& [key, value] : point) {
    if (key == "kernels") continue;  // which module is loaded follows from the phase
    row.group = fmt::format("{}:{}", key, value);
    if (key == "connections") row.environment["CUDA_DEVICE_MAX_CONNECTIONS"] = value;
    if (key == "loading")
      row.environment["CUDA_MODULE_LOADING"] = value == "lazy" ? "LAZY" : "EAGER";
    if (key == "jit")
      row.jit_cache = value == "cold" ? protocol::JitCache::empty : protocol::JitCache::primed;
    if (key == "processes") row.copies = std::stoi(value);
    if (key == "gpu") row.gpus.push_back(std::stoi(value));
    for (int gpu = 0; key == "gpus" && gpu < std::stoi(value); ++gpu) row.gpus.push_back(gpu);
  }
}

/// nsys starts and ends the process in its own way, so only the phases in between are measured
/// under it.
std::vector<ProfilerState> with_nsys() {
  return {kNoProfiler, kCuptiKernel, kNsysNode};
}

/// Starts vary more than steady work does.
Metric startup_metric(Gating gating = Gating::threshold) {
  return {.threshold = 0.10, .gating = gating, .stage = Stage::startup};
}

Case phase_case(const char* phase,
                std::vector<ProfilerState> states = {kNoProfiler, kCuptiKernel}) {
  return {.name = std::string("Init/") + phase,
          .standard = {Point{}},
          .states = std::move(states),
          .metric = startup_metric(),
          .isolation = protocol::Isolation::cold_start,
          .phase = phase};
}

Case variant_case(const char* name, const char* phase, Grid points) {
  return {.name = std::string("Init/") + name,
          .full = std::move(points),
          .states = {kNoProfiler},
          .metric = startup_metric(),
          .isolation = protocol::Isolation::cold_start,
          .phase = phase,
          .arrange = arrange_variant};
}

Grid machine_variants() {
  return grid({{"connections", {1, 8, 32}}}) + grid({{"processes", {1, 2, 4, 8}}}) +
         grid({{"gpu", {0, 1, 2, 3, 4, 5, 6, 7}}}) + grid({{"gpus", {2, 4, 8}}});
}

Axis loading() {
  return {"loading", {"lazy", "eager"}};
}

const Registration first_start{{.name = "Init/FirstStart",
                                .standard = {Point{}},
                                .states = {kNoProfiler},
                                .metric = startup_metric(Gating::stalls),
                                .isolation = protocol::Isolation::first_start,
                                .phase = kTotalPhase}};
const Registration process{phase_case(kProcessPhase)};
const Registration load_driver{phase_case("LoadDriver")};
const Registration profiler_attach{phase_case(kAttachPhase, {kCuptiKernel})};
const Registration cu_init{phase_case(kCuInitPhase, with_nsys())};
const Registration context{phase_case(kContextPhase, with_nsys())};
const Registration module_load{phase_case(kModulePhase, with_nsys())};
const Registration first_kernel{phase_case("FirstKernel", with_nsys())};
const Registration total{phase_case(kTotalPhase)};
const Registration runtime{phase_case(kRuntimePhase)};
const Registration process_exit{phase_case(kExitPhase)};

const Registration cu_init_variants{variant_case("cuInit", kCuInitPhase, machine_variants())};
const Registration context_variants{
    variant_case("Context", kContextPhase, machine_variants() + grid({loading()}))};
const Registration total_variants{variant_case("Total", kTotalPhase, machine_variants())};
const Registration large_module{
    variant_case("ModuleLoad", kLargeModulePhase, grid({{"kernels", {1000}}, loading()}))};
const Registration ptx_module{variant_case("ModuleLoad", kPtxModulePhase,
                                           grid({{"kernels", {100}}, {"jit", {"cold", "warm"}}}))};

}  // namespace
}  // namespace graphbench::worker
