#include "bench/runner/gpu_state.h"

#include <algorithm>

namespace graphbench::runner {
namespace {

constexpr Nanoseconds kLongestProbe = 10 * kSecond;
constexpr const char* kProbeKey = "gpu_probe";

std::vector<std::string> disturbances(Context facts) {
  std::vector<std::string> warnings;
  if (facts["gpu_other_processes"].starts_with("pid")) {
    warnings.push_back("other processes use this GPU (" + facts["gpu_other_processes"] +
                       "), which can make launches many times slower");
  }
  const std::string& reasons = facts["gpu_throttle_reasons"];
  if (reasons.find("hw_") != std::string::npos || reasons.find("sw_") != std::string::npos) {
    warnings.push_back("the GPU is throttled (" + reasons + ")");
  }
  return warnings;
}

bool can_change(const std::string& key) {
  return key == kProbeKey || key == "gpu_other_processes" || key == "gpu_throttle_reasons" ||
         key == "gpu_sm_clock_mhz";
}

}  // namespace

std::vector<std::string> record_gpu_state(Side& side, const std::string& suffix,
                                          const Executor& execute, Nanoseconds phase_timeout) {
  const std::string address = side.recorder.run().fact("gpu_pci_address");
  const Transcript transcript =
      execute(probe_command(side.setup, address), {std::min(phase_timeout, kLongestProbe)}).front();
  if (transcript.ending.kind == Ending::Kind::interrupted) return {};

  Context facts = transcript.facts();
  const std::optional<Fault> fault = find_fault(transcript);
  facts[kProbeKey] = address.empty() ? "not run: no worker reached the GPU" : "ok";
  if (fault) facts[kProbeKey] = fault->message;
  for (const auto& [key, value] : facts) {
    if (suffix.empty() || can_change(key)) side.recorder.add_facts({{key + suffix, value}});
  }

  std::vector<std::string> warnings = disturbances(facts);
  if (transcript.ending.kind == Ending::Kind::timed_out) {
    warnings.push_back("NVML does not answer either: the probe " + facts[kProbeKey]);
  }
  if (transcript.survived) {
    warnings.push_back("the probe, pid " + std::to_string(transcript.pid) + ", cannot be killed");
  }
  return warnings;
}

bool has_gpu_state(const Run& run) {
  return run.fact(kProbeKey) == "ok";
}

}  // namespace graphbench::runner
