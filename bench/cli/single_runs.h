#pragma once

#include "bench/schedule/progress.h"
#include "bench/targets/program_target.h"

namespace graphbench::cli {

struct SingleRun {
  runner::JobResult result;
  /// Why it failed or was skipped.
  std::string problem;
};

/// Runs a user's program once at a time, for a command that has no rounds.
class SingleRuns {
 public:
  SingleRuns(const runner::Setup& setup, runner::Program program, Nanoseconds phase_timeout)
      : phase_timeout_(phase_timeout),
        target_(setup, runner::make_executor(interrupts_), std::move(program)) {}

  /// Under another profiler the only state is `external`.
  [[nodiscard]] bool has_state(ProfilerState state) const { return find_row(state).has_value(); }
  /// Call this only if has_state() is true for the state.
  SingleRun run(ProfilerState state);

  void say(const std::string& line) { progress_.say(line); }
  int signal() { return interrupts_.received(); }
  [[nodiscard]] const runner::Executor& executor() const { return target_.executor(); }

 private:
  [[nodiscard]] std::optional<protocol::Row> find_row(ProfilerState state) const;

  Nanoseconds phase_timeout_;
  runner::Interrupts interrupts_;
  runner::Progress progress_{stderr};
  runner::ProgramTarget target_;
};

}  // namespace graphbench::cli
