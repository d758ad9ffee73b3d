#include <algorithm>

#include "bench/doctor/thread_sampler.h"

namespace graphbench::doctor {
namespace {

/// Says why some phases of a user's program are unknown, if they are.
void explain_unobserved(Start& start) {
  std::string why;
  // One that ran out of --budget or failed may just not have got that far.
  const bool ended_early = start.failure && start.failure->kind != Failure::Kind::timeout;
  if (start.phases.empty() && ended_early) {
    why = "the program had not been seen to call cuInit when it ended";
  } else if (start.phases.empty()) {
    why =
        "the program was not seen to call cuInit. It may not use CUDA, or it may load the driver "
        "out of graphbench's reach: with a cleared environment, or in a container";
  } else if (!start.failure && !(start.has_phase(kCuInitPhase) && start.has_phase(kContextPhase) &&
                                 start.has_phase(kModulePhase))) {
    why = "a phase is unknown if the program made none of its calls";
  }
  if (!why.empty()) start.facts[kUnobservedKey] = why;
}

/// Gives a phase that the process did not time, or did not finish, the time that the sampler saw.
void add_lower_bound(const std::string& phase, const ThreadSampler& sampler, Start& start) {
  if (!sampler.seen().contains(phase)) return;
  const Clocks& took = sampler.seen().at(phase);
  const auto known = std::ranges::find(start.phases, phase, &PhaseTime::phase);
  if (known == start.phases.end()) {
    start.phases.push_back({phase, took});
  } else if (known->took.wall < took.wall) {
    known->took = took;
  }
}

}  // namespace

Start describe_start(const runner::JobResult& result, const ThreadSampler& sampler, bool is_program,
                     bool awaits_line) {
  Start start{.lasted = result.lasted,
              .failure = result.failure,
              .facts = result.facts,
              .threads = sampler.views(),
              .processes = result.processes,
              .pid = result.pid,
              .bytes_read = sampler.bytes_read()};
  for (const auto& [name, sample] : result.samples) {
    if (sample.outcome == Outcome::skipped)
      start.failure = {Failure::Kind::unsupported, sample.message};
  }
  for (const std::string& phase : result.phases) {
    if (start.has_phase(phase)) continue;
    if (result.phase_times.contains(phase)) {
      start.phases.push_back({phase, result.phase_times.at(phase)});
    } else {
      add_lower_bound(phase, sampler, start);
    }
  }
  if (!is_program) return start;
  // The report's format has this phase, though the tap attaches no profiler.
  if (!start.phases.empty()) start.phases.push_back({kAttachPhase, {}});

  // A program that times out in Rest has started well, and is only going on with its work.
  // With --ready it would have been stopped by then, so it has not finished its start.
  const bool outlasted_start = !awaits_line && result.failed_by(Failure::Kind::timeout) &&
                               result.failure->phase == kRestPhase;
  if (outlasted_start) start.failure.reset();
  explain_unobserved(start);
  if (start.failure && start.failure->was_stopped())
    add_lower_bound(start.failure->phase, sampler, start);
  if (outlasted_start) {
    std::string& note = start.facts[kUnobservedKey];
    note += std::string(note.empty() ? "" : "; ") +
            "the program was stopped at --timeout after its last start-up call";
  }
  return start;
}

}  // namespace graphbench::doctor
