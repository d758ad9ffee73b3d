#include "bench/runner/doctor/witnesses.h"

#include <span>

namespace graphbench::doctor {
namespace {

using runner::Transcript;

bool is_beating(const Transcript& transcript) {
  return transcript.position().phase == kHeartbeatPhase;
}

/// Moves what NVML could not answer to `unread`.
Context known_facts(const Context& answers, Context& unread) {
  constexpr std::string_view kUnknown = "unknown";
  Context known;
  for (const auto& [key, value] : answers) {
    if (!value.starts_with(kUnknown)) {
      known[key] = value;
    } else if (value == kUnknown) {
      unread[key] = "/proc/driver/nvidia is absent, as it is with no kernel module loaded";
    } else {
      unread[key] = value.substr(kUnknown.size() + 2, value.size() - kUnknown.size() - 3);
    }
  }
  return known;
}

}  // namespace

Holder::Holder(const runner::Setup& setup, runner::Interrupts& interrupts)
    : process_(
          runner::worker_command(
              setup, {.rows = {kHeartbeatPhase}, .phases = {kHeartbeatPhase}, .shares_gpu = true}),
          interrupts) {}

std::optional<std::string> Holder::wait_until_ready(Nanoseconds patience) {
  process_.follow(patience, is_beating);
  const Transcript& transcript = process_.so_far();
  if (const auto* skip = transcript.find<protocol::Skip>()) return skip->reason;
  if (is_beating(transcript) && !process_.is_over()) return std::nullopt;
  const std::optional<runner::Fault> fault =
      process_.is_over() ? find_fault(transcript) : std::nullopt;
  return "the process that was to hold the GPU " +
         (fault ? fault->message : "did not start in time");
}

std::optional<Nanoseconds> Holder::take_blocked_time() {
  constexpr Nanoseconds kSlowBeat = 100 * kMillisecond;
  constexpr Nanoseconds kPatience = 2 * kSecond;
  // A call that is held up is reported only when it returns.
  keep_up();
  const std::size_t known = process_.so_far().events.size();
  process_.follow(kPatience,
                  [&](const Transcript& transcript) { return transcript.events.size() > known; });
  const std::vector<protocol::Event>& events = process_.so_far().events;
  if (process_.is_over() || events.size() == known) return std::nullopt;
  Nanoseconds blocked = 0;
  for (const protocol::Event& event :
       std::span(events).subspan(std::exchange(counted_events_, events.size()))) {
    const auto* beat = std::get_if<protocol::Span>(&event);
    if (beat != nullptr && beat->phase == kHeartbeatPhase && beat->took.wall >= kSlowBeat)
      blocked += beat->took.wall;
  }
  return blocked;
}

void take_probe_answers(const Transcript& transcript, Machine& machine) {
  for (const protocol::Event& event : transcript.events) {
    const auto* answers = std::get_if<protocol::Facts>(&event);
    if (answers == nullptr) continue;
    Context known = known_facts(answers->facts, machine.unread);
    if (answers->facts.contains("gpu_pci_address")) {
      machine.gpus.push_back(std::move(known));
    } else {
      machine.facts.merge(known);
    }
  }
  if (ended_well(transcript)) {
    machine.nvml_took = transcript.ending.at.wall - transcript.began.wall;
  } else if (const std::optional<runner::Fault> fault = find_fault(transcript)) {
    machine.unread["nvml"] = "the probe " + fault->message;
  }
}

}  // namespace graphbench::doctor
