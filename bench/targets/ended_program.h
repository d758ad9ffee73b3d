#pragma once

#include <set>

#include "analysis/trace/rows.h"
#include "analysis/trace/start_account.h"
#include "bench/targets/target.h"

namespace graphbench::runner {

/// Everything that is known about one run of a user's program once it has ended, and what that
/// makes of its result.
struct EndedProgram {
  Transcript transcript;
  std::vector<trace::ProcessSummary> processes;
  /// These point into `processes`.
  std::vector<trace::Rank> ranks;
  bool was_stopped = false;
  /// Whether --duration was given.
  bool has_duration = false;
  /// The name of a process that bypassed the tap, if one was seen.
  std::string bypasser;
  // See ProgramClient.
  Nanoseconds ready = 0;
  Nanoseconds client_time = 0;
  std::optional<Failure> failure_as_server;
  trace::HostLog host;
  std::set<int> ended_before_stop;

  [[nodiscard]] trace::CommandSpan span() const {
    return {transcript.pid, transcript.began, transcript.ended, ready};
  }
  [[nodiscard]] bool has_own_profiler() const;
  [[nodiscard]] trace::Ending ending(const JobResult& result) const;

  /// A result with only the failure, the facts and the phases. `doctor` also gets each rank's
  /// start.
  [[nodiscard]] JobResult result_of_start(const protocol::Row& row, bool is_for_doctor) const;
  /// Gives `result` the failure that the traces show, or explains the one that it has.
  void judge_outcome(const protocol::Row& row, JobResult& result) const;
  /// Adds the sample of the whole run. `proof` shows that the run was in the row's profiler state.
  void add_total(const protocol::Row& row, Counters proof, JobResult& result) const;

  /// Moves `processes` out, so `ranks` is no longer valid afterwards.
  trace::ProgramRun take_run(const std::optional<Failure>& failure);
};

}  // namespace graphbench::runner
