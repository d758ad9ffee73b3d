#include "tests/harness/simulated_machine.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/doctor/start_times.h"

namespace graphbench::test {

using doctor::Experiment;
using doctor::Start;

SimulatedMachine::SimulatedMachine(int gpus) {
  machine.facts = {{doctor::kJitCacheKey, "usable"},
                   {doctor::kPreloadKey, "none"},
                   {doctor::kCudaHooksKey, "none"},
                   {"mps_control_pipe", "absent"},
                   {"confidential_computing", "disabled"}};
  for (int gpu = 0; gpu < gpus; ++gpu) {
    machine.gpus.push_back({{"gpu_pci_address", fmt::format("0000:0{}:00.0", gpu)},
                            {"gpu_persistence", "enabled"},
                            {"gpu_gsp", "enabled"}});
  }
  machine.nvml_took = 50 * kMillisecond;
}

doctor::Diagnosis SimulatedMachine::diagnose(const std::function<void(Start&)>& ail) {
  ail_ = ail;
  spent = 0;
  evidence = {evidence.command};
  run_experiments(*this, evidence, false);
  return doctor::diagnose(evidence);
}

Start SimulatedMachine::start(Experiment experiment, const std::vector<int>& gpus) {
  const std::size_t visible = gpus.empty() ? machine.gpus.size() : gpus.size();
  Start start{.experiment = experiment,
              .gpus = gpus,
              .facts = {{"gpu_visible_count", std::to_string(visible)},
                        {"kernel_code", "sass"},
                        {"gpu_pci_address",
                         machine.gpus.at(gpus.empty() ? 0 : gpus.front()).at("gpu_pci_address")}},
              .cache_growth_bytes = 0,
              .compaction_stalls = 0,
              .memory_wait = 0};
  delay(start, "cuInit", 0.1 * static_cast<double>(visible), Spent::system);
  delay(start, "Context", 0.1, Spent::system);
  delay(start, "ModuleLoad", 0.001, Spent::system);
  ail_(start);
  for (const doctor::PhaseTime& each : start.phases) start.lasted += each.took.wall;
  const bool needs_holder =
      experiment == Experiment::held && evidence.starts.back().experiment != experiment;
  spent += start.lasted + (needs_holder ? evidence.starts.front().lasted : 0);
  return start;
}

void SimulatedMachine::set_on_every_gpu(const std::string& key, const std::string& value) {
  for (Context& gpu : machine.gpus) gpu[key] = value;
}

void delay(Start& start, const std::string& phase, double seconds, Spent how) {
  if (!start.has_phase(phase)) start.phases.push_back({phase});
  Clocks& took = std::ranges::find(start.phases, phase, &doctor::PhaseTime::phase)->took;
  const auto time = static_cast<Nanoseconds>(seconds * kSecond);
  took.wall += time;
  if (how != Spent::asleep) (how == Spent::user ? took.user : took.system) += time;
}

}  // namespace graphbench::test
