#include "bench/doctor/context_holder.h"

#include <span>

namespace graphbench::doctor {
namespace {

using runner::Transcript;

bool is_beating(const Transcript& transcript) {
  return transcript.position.phase == kHeartbeatPhase;
}

}  // namespace

ContextHolder::ContextHolder(const runner::Setup& setup, runner::Interrupts& interrupts)
    : process_(
          runner::worker_command(
              setup, {.rows = {kHeartbeatPhase}, .phases = {kHeartbeatPhase}, .shares_gpu = true}),
          interrupts) {}

std::optional<std::string> ContextHolder::wait_until_ready(Nanoseconds timeout) {
  process_.follow(timeout, is_beating);
  const Transcript& transcript = process_.so_far();
  if (const auto* skip = transcript.find<protocol::Skip>()) return skip->reason;
  if (is_beating(transcript) && !process_.is_over()) return std::nullopt;
  const auto failure = process_.is_over() ? find_failure(transcript) : std::nullopt;
  return "the process that was to hold the GPU " +
         (failure ? failure->message() : "did not start in time");
}

std::optional<Nanoseconds> ContextHolder::take_blocked_time() {
  constexpr Nanoseconds kSlowBeat = 100 * kMillisecond;
  constexpr Nanoseconds kLongestWait = 2 * kSecond;
  // A call that is held up is reported only when it returns.
  keep_up();
  const std::size_t known = process_.so_far().events.size();
  process_.follow(kLongestWait,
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

}  // namespace graphbench::doctor
