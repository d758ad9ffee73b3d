#include <algorithm>

#include "bench/schedule/variant.h"

namespace graphbench::runner {
namespace {

constexpr Nanoseconds kLongestProbe = 10 * kSecond;

bool can_change(const std::string& key) {
  return key == kProbeKey || key == kOtherProcessesKey || key == kThrottleKey || key == kSmClockKey;
}

}  // namespace

std::vector<std::string> record_gpu_state(Variant& variant, const std::string& suffix,
                                          Nanoseconds phase_timeout) {
  const Target& target = *variant.target;
  const std::string address = variant.recorder.run().fact(kGpuAddressKey);
  const bool has_mps = variant.recorder.run().fact(kMpsKey) == "enabled";
  const Transcript transcript = target
                                    .executor()(probe_command(target.setup(), address, has_mps),
                                                {std::min(phase_timeout, kLongestProbe)})
                                    .front();
  if (transcript.ended_by(Failure::Kind::interrupted)) return {};

  Context facts = {{kProbeKey, address.empty() ? "not run: no worker reached the GPU" : "ok"}};
  if (const std::optional<Failure> failure = find_failure(transcript))
    facts[kProbeKey] = failure->message();
  std::vector<std::string> warnings;
  for (const protocol::Event& event : transcript.events) {
    const auto* answers = std::get_if<protocol::ProbeAnswers>(&event);
    if (answers == nullptr) continue;
    facts.insert(answers->facts.begin(), answers->facts.end());
    // This must match the spelling in stored results, or a comparison would report a difference.
    for (const auto& [key, why] : answers->unread)
      facts[key] = answers->is_of_gpu ? "unknown (" + why + ")" : "unknown";
    warnings.insert(warnings.end(), answers->warnings.begin(), answers->warnings.end());
  }
  for (const auto& [key, value] : facts) {
    if (suffix.empty() || can_change(key)) variant.recorder.add_facts({{key + suffix, value}});
  }

  if (transcript.ended_by(Failure::Kind::timeout)) {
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
