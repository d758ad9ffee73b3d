#include "bench/targets/ended_program.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/trace/outcome.h"
#include "analysis/trace/start.h"
#include "bench/control/control.h"
#include "model/program.h"

namespace graphbench::runner {
namespace {

using trace::Rank;

constexpr const char* kHowToBypass =
    "as a process does that clears its environment, or runs in a container";

/// Finds why a run measured nothing: CUDA was never seen, the tap was bypassed, or CUDA could not
/// start.
std::optional<Failure> find_unmeasured(const std::vector<Rank>& ranks, const std::string& bypasser,
                                       const JobResult& result) {
  constexpr int kNoDeviceError = 100;
  if (!result.failure && (ranks.empty() || !bypasser.empty())) {
    return Failure{Failure::Kind::unsupported,
                   bypasser.empty()
                       ? fmt::format("no CUDA call reached graphbench. The program either never "
                                     "used CUDA, or bypassed the tap, {}",
                                     kHowToBypass)
                       : fmt::format("the process '{}' loaded the driver and bypassed the tap, {}",
                                     bypasser, kHowToBypass)};
  }
  const auto has_gpu = [](const Rank& rank) { return rank.process->start_error == 0; };
  if (ranks.empty() || std::ranges::any_of(ranks, has_gpu)) return std::nullopt;
  const int error = ranks.front().process->start_error;
  if (result.failure && error != kNoDeviceError) return std::nullopt;
  return Failure{error == kNoDeviceError ? Failure::Kind::no_gpu : Failure::Kind::error,
                 fmt::format("the program got CUDA error {}", error), error}
      .in_phase(trace::startup_phase_at_end(*ranks.front().process));
}

/// Gives `result` the pid, the facts and the phases of one process.
void add_start(const trace::ProcessSummary& process, const trace::CommandSpan& command,
               JobResult& result) {
  result.pid = process.pid;
  result.facts = process.facts;
  // If the program was killed in a start-up call, Rest is left out, because it would include that
  // call's time.
  const bool has_rest = !result.failure || !result.failure->was_stopped() ||
                        process.find_in_flight(is_startup_call) == nullptr;
  for (const auto& [phase, took] : trace::phase_times(process, command)) {
    if (phase == kRestPhase && !has_rest) continue;
    result.phases.push_back(phase);
    result.phase_times[phase] = took;
  }
}

Sample whole_run_sample(const JobResult& result, const std::vector<Rank>& ranks,
                        const Transcript& transcript) {
  if (!result.failure) return phase_sample(transcript.ended - transcript.began);
  Sample sample = failed_sample(*result.failure);
  if (sample.outcome == Outcome::failed) sample.message += trace::last_calls_text(ranks);
  return sample;
}

}  // namespace

bool EndedProgram::has_own_profiler() const {
  return std::ranges::any_of(ranks,
                             [](const Rank& rank) { return rank.process->has_own_profiler; });
}

trace::ProgramRun EndedProgram::take_run(const std::optional<Failure>& failure) {
  return {std::move(processes), span(), std::move(host),
          failure ? std::optional(transcript.output_tail) : std::nullopt};
}

JobResult EndedProgram::result_of_start(const protocol::Row& row, bool is_for_doctor) const {
  JobResult result{.failure = find_failure(transcript),
                   .failed_row = row.name,
                   .lasted = transcript.lasted(),
                   .survivor = transcript.survived ? transcript.pid : 0};
  if (!result.failure) {
    result.failure = trace::find_hidden_death(
        processes, {was_stopped, transcript.killed, transcript.ended.wall, ended_before_stop});
    if (result.failure) result.failure = result.failure->in_phase(kRestPhase);
    if (result.failure) result.failure->output = transcript.output_tail;
  }
  if (failure_as_server && (!result.failure || result.failed_by(Failure::Kind::timeout)))
    result.failure = failure_as_server;
  const auto* slowest = trace::slowest_start(processes, transcript.ended.wall);
  if (slowest != nullptr) add_start(*slowest, span(), result);
  if (is_for_doctor) {
    for (const Rank& rank : ranks) result.processes.push_back(trace::describe_start(rank, span()));
    // The phase last polled is right only for a program that graphbench stopped. For any other, the
    // trace says where it ended.
    if (result.failure && !result.failure->was_stopped())
      result.failure->phase =
          slowest != nullptr ? trace::startup_phase_at_end(*slowest) : kBeforeDriverPhase;
  }
  return result;
}

trace::Ending EndedProgram::ending(const JobResult& result) const {
  if (result.failure) return trace::Ending::failed;
  return was_stopped && has_duration ? trace::Ending::stopped : trace::Ending::by_itself;
}

void EndedProgram::add_total(const protocol::Row& row, Counters proof, JobResult& result) const {
  Sample& whole = result.samples[row.name] = whole_run_sample(result, ranks, transcript);
  if (result.failed_by(Failure::Kind::timeout) && result.failure->phase != kExitPhase) {
    whole.message += "; if it needs longer, raise --timeout";
    if (!failure_as_server) whole.message += ", and if it never ends, give --duration";
  }
  if (!result.failure) {
    whole.counters.merge(proof);
    whole.counters[kControlCounter] = time_control_us();
    if (has_own_profiler()) whole.counters[kOwnProfilerCounter] = 1;
    const trace::Ending how = ending(result);
    whole.counters.merge(trace::step_counters(ranks, how));
    if (how == trace::Ending::stopped) whole.label = kStoppedLabel;
  }
}

void EndedProgram::judge_outcome(const protocol::Row& row, JobResult& result) const {
  if (result.failed_by(Failure::Kind::unsupported)) return;
  const std::string log = result.failure ? result.failure->output : transcript.output_tail;
  // A client's failure is blamed on the program's calls only if they met a fault.
  const bool is_of_client = result.failure && result.failure->phase == kClientCase;
  if (const auto explained =
          trace::explain_failure(is_of_client ? std::nullopt : result.failure, ranks))
    result.failure = explained;
  result.lacking = trace::lost_events_text(processes);
  if (const auto unmeasured = find_unmeasured(ranks, bypasser, result)) {
    result.failure = unmeasured;
  } else if (!result.failure && !result.lacking.empty()) {
    result.failure = Failure{Failure::Kind::unproven, result.lacking}.in_phase(kRestPhase);
  } else if (const auto unproven =
                 trace::find_unproven_state(ranks, row.state, result.has_failed())) {
    result.failure = unproven->in_phase(kAttachPhase);
  }
  if (result.failure) result.failure->output = log;
}

}  // namespace graphbench::runner
