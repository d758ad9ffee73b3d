#include "bench/runner/doctor/observer.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/doctor/causes.h"

namespace graphbench::doctor {

using runner::Ending;
using runner::Look;
using runner::Transcript;

Observer::Observer(Limits limits, InjectionLogs* logs, runner::Progress& progress,
                   std::function<void(const Look&)> on_look)
    : limits_(limits), logs_(logs), progress_(progress), on_look_(std::move(on_look)) {}

runner::Supervision Observer::supervision() {
  // The supervisor sees a user's program as one long phase.
  const Nanoseconds until_deadline = limits_.deadline - monotonic_now() + kSecond;
  return {.phase_timeout = logs_ != nullptr ? until_deadline : limits_.phase_timeout,
          .on_stall =
              [this](runner::Stall stall) {
                if (logs_ != nullptr) stall = {{latest_.phase}, latest_.elapsed, stall.activity};
                if (stall.elapsed >= kSecond) progress_.show_stall(stall);
              },
          .on_look = [this](const Look& look) { return look_at(look); }};
}

bool Observer::look_at(Look look) {
  if (logs_ != nullptr) look = logs_->refine(look);
  latest_ = look;
  seen_for_[look.phase] = std::max(seen_for_[look.phase], look.elapsed);
  sampler_.sample(look.pid, look.phase);
  on_look_(look);
  is_out_of_time_ = monotonic_now() >= limits_.deadline;
  return !is_out_of_time_ && look.elapsed < limits_.phase_timeout;
}

std::optional<Mishap> Observer::find_mishap(const Transcript& transcript) const {
  using Kind = Mishap::Kind;
  const Ending& ending = transcript.ending;
  const std::string phase = logs_ != nullptr ? latest_.phase : transcript.position().phase;
  if (const auto* skip = transcript.find<protocol::Skip>())
    return Mishap{Kind::impossible, phase, skip->reason};
  if (const auto* failure = transcript.find<protocol::Failure>()) {
    Mishap mishap{Kind::error, phase, failure->message, failure->cuda_error,
                  transcript.output_tail};
    if (failure->cause == protocol::Cause::no_driver) mishap.kind = Kind::no_driver;
    if (failure->cause == protocol::Cause::no_gpu)
      mishap = {Kind::no_gpu, phase, failure->message, 100};
    return mishap;
  }
  if (ending.kind == Ending::Kind::interrupted)
    return Mishap{Kind::cut, phase, "interrupted in phase " + phase};
  if (ending.kind == Ending::Kind::timed_out) {
    if (is_out_of_time_) return Mishap{Kind::cut, phase, "--budget ran out in phase " + phase};
    if (phase == kRestPhase) return std::nullopt;  // it has started, and just goes on
    return Mishap{
        Kind::timed_out, phase,
        fmt::format("timed out after {} in phase {}", time_text(limits_.phase_timeout), phase), 0,
        transcript.output_tail};
  }
  if (logs_ == nullptr) {
    const std::optional<runner::Fault> fault = find_fault(transcript);
    return fault ? std::optional(
                       Mishap{Kind::error, phase, fault->message, 0, transcript.output_tail})
                 : std::nullopt;
  }
  if (ending.kind == Ending::Kind::exited && ending.code == 0) return std::nullopt;
  Mishap mishap{Kind::error, "", ending.detail, 0, transcript.output_tail};
  if (ending.kind == Ending::Kind::exited)
    mishap.message = fmt::format("it exited with status {}", ending.code);
  if (ending.kind == Ending::Kind::signalled)
    mishap.message = "it was ended by " + runner::signal_name(ending.code);
  return mishap;
}

void Observer::add_worker_phases(const Transcript& transcript, Start& start) const {
  const std::map<std::string, Clocks> times = phase_times(transcript);
  std::vector<std::string> order = {kProcessPhase};
  for (const protocol::Event& event : transcript.events) {
    if (const auto* entered = std::get_if<protocol::PhaseEntered>(&event))
      order.push_back(entered->phase);
  }
  order.emplace_back(kExitPhase);
  for (const std::string& phase : order) {
    if (start.has_phase(phase)) continue;
    if (times.contains(phase)) {
      start.phases.push_back({phase, times.at(phase)});
    } else {
      add_unfinished_phase(phase, start);
    }
  }
}

/// For a phase that the process did not time, the samples give a lower bound.
void Observer::add_unfinished_phase(const std::string& phase, Start& start) const {
  if (!seen_for_.contains(phase)) return;
  Clocks took = sampler_.spent_in(phase);
  took.wall = seen_for_.at(phase);
  const auto known = std::ranges::find(start.phases, phase, &PhaseTime::phase);
  if (known == start.phases.end()) {
    start.phases.push_back({phase, took});
  } else if (known->took.wall < took.wall) {
    known->took = took;
  }
}

Start Observer::describe(const Transcript& transcript) {
  Start start{
      .lasted = transcript.began.wall > 0 ? transcript.ending.at.wall - transcript.began.wall : 0,
      .mishap = find_mishap(transcript),
      .facts = transcript.facts(),
      .threads = sampler_.views()};
  if (logs_ == nullptr) {
    add_worker_phases(transcript, start);
    return start;
  }
  logs_->describe(transcript, start);
  if (start.mishap) add_unfinished_phase(start.mishap->phase, start);
  if (!start.mishap && transcript.ending.kind == Ending::Kind::timed_out) {
    std::string& note = start.facts[kUnobservedKey];
    note += fmt::format("{}the program was stopped {} after its last start-up call",
                        note.empty() ? "" : "; ", time_text(limits_.phase_timeout));
  }
  return start;
}

}  // namespace graphbench::doctor
