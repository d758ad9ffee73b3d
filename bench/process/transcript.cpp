#include "bench/process/transcript.h"

#include <fmt/format.h>

#include <csignal>

namespace graphbench::runner {

std::map<std::string, std::string> Transcript::facts() const {
  std::map<std::string, std::string> all;
  for (const protocol::Event& event : events) {
    if (const auto* some = std::get_if<protocol::Facts>(&event)) {
      all.insert(some->facts.begin(), some->facts.end());
    }
  }
  return all;
}

std::optional<Failure> find_failure(const Transcript& transcript) {
  using Kind = Failure::Kind;
  const auto placed = [&](Failure failure) {
    failure.output = transcript.output_tail;
    return failure.in_phase(transcript.position.phase);
  };
  // Whatever happens to a worker after it has failed is a consequence.
  if (const auto* reported = transcript.find<Failure>()) return placed(*reported);
  if (const auto* crash = transcript.find<protocol::Crash>())
    return placed({Kind::crash, signal_name(crash->signal)});
  if (transcript.ending) return placed(*transcript.ending);
  if (!transcript.sends_events || transcript.find<protocol::Done>() != nullptr) return std::nullopt;
  return placed({Kind::exit, "status 0, but before its work was done"});
}

}  // namespace graphbench::runner
