#include "bench/runner/transcript.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace graphbench::runner {
namespace {

/// The errors after which CUDA's documentation says that the process must be started again, and
/// uncorrectable memory and NVLink errors.
bool is_gpu_fault(int cuda_error) {
  constexpr std::array kFaults = {214, 220, 700, 702, 710, 714, 715, 716, 717, 718, 719};
  return std::ranges::count(kFaults, cuda_error) > 0;
}

}  // namespace

protocol::PhaseEntered Transcript::position() const {
  protocol::PhaseEntered latest{kProcessPhase};
  for (const protocol::Event& event : events) {
    if (std::holds_alternative<protocol::Done>(event)) latest = {kExitPhase};
    if (const auto* entered = std::get_if<protocol::PhaseEntered>(&event)) latest = *entered;
  }
  return latest;
}

std::map<std::string, std::string> Transcript::facts() const {
  std::map<std::string, std::string> all;
  for (const protocol::Event& event : events) {
    if (const auto* some = std::get_if<protocol::Facts>(&event)) {
      all.insert(some->facts.begin(), some->facts.end());
    }
  }
  return all;
}

std::optional<Fault> find_fault(const Transcript& transcript) {
  const std::string phase = transcript.position().phase;
  const auto fault = [&](std::string cause, std::string_view verb, std::string_view detail) {
    return Fault{phase, std::move(cause), fmt::format("{} in phase {}: {}", verb, phase, detail)};
  };
  // Whatever happens to a worker after it has failed is a consequence.
  if (const auto* failure = transcript.find<protocol::Failure>()) {
    if (failure->cause == protocol::Cause::wrong_result)
      return fault("wrong_result", "wrong result", failure->message);
    const int code = failure->cuda_error;
    Fault failed =
        fault(code == 0 ? "error" : fmt::format("CUDA error {}", code), "failed", failure->message);
    failed.is_gpu_fault = is_gpu_fault(code);
    return failed;
  }
  if (const auto* crash = transcript.find<protocol::Crash>()) {
    return fault(signal_name(crash->signal), "crashed", signal_name(crash->signal));
  }
  const Ending& ending = transcript.ending;
  switch (ending.kind) {
    case Ending::Kind::signalled:
      return fault(signal_name(ending.code), "crashed", signal_name(ending.code));
    case Ending::Kind::timed_out:
      return fault(std::string(kTimeoutCause), "hung", ending.detail);
    case Ending::Kind::not_started:
    case Ending::Kind::broke_protocol:
      return fault("error", "failed", ending.detail);
    case Ending::Kind::exited:
      if (ending.code != 0) return fault("exit", "exited", fmt::format("status {}", ending.code));
      if (transcript.find<protocol::Done>() != nullptr) break;
      return fault("exit", "exited", "status 0, but before its work was done");
    case Ending::Kind::interrupted:
      break;
  }
  return std::nullopt;
}

bool ended_well(const Transcript& transcript) {
  return transcript.ending.kind == Ending::Kind::exited && !find_fault(transcript);
}

std::map<std::string, Clocks> phase_times(const Transcript& transcript) {
  std::map<std::string, Clocks> times;
  for (const protocol::Event& event : transcript.events) {
    if (const auto* span = std::get_if<protocol::Span>(&event)) times[span->phase] = span->took;
    if (const auto* milestone = std::get_if<protocol::Milestone>(&event)) {
      times[milestone->phase] = milestone->at - transcript.began;
    }
    if (const auto* done = std::get_if<protocol::Done>(&event);
        done != nullptr && ended_well(transcript)) {
      times[kExitPhase] = transcript.ending.at - done->at;
    }
  }
  return times;
}

std::string signal_name(int signal) {
  // sigabbrev_np would do, but needs glibc 2.32.
  static const std::map<int, const char*> names = {
      {SIGHUP, "SIGHUP"},   {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"}, {SIGILL, "SIGILL"},
      {SIGTRAP, "SIGTRAP"}, {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
      {SIGKILL, "SIGKILL"}, {SIGSEGV, "SIGSEGV"}, {SIGPIPE, "SIGPIPE"}, {SIGTERM, "SIGTERM"},
      {SIGXCPU, "SIGXCPU"}, {SIGSYS, "SIGSYS"}};
  const auto found = names.find(signal);
  return found != names.end() ? found->second : fmt::format("signal {}", signal);
}

}  // namespace graphbench::runner
