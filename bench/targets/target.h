#pragma once

#include <array>

#include "bench/machine/jit_cache.h"
#include "bench/targets/setup.h"
#include "model/process_start.h"

namespace graphbench::runner {

/// The rows that one process is to measure. They agree on what they need of that process.
struct Job {
  std::vector<protocol::Row> rows;
  bool is_in_soak = false;
  /// Variables that the process must not inherit.
  std::vector<std::string> unset_variables;
  /// A cache that outlasts the job. May be null.
  const PrivateJitCache* jit_cache = nullptr;
};

/// Shares rows out to as few processes as their states, groups and isolation allow.
std::vector<Job> make_jobs(const std::vector<protocol::Row>& rows);

struct JobResult {
  /// Keyed by row name. A row that failed or was skipped has a sample that says so.
  std::map<std::string, Sample> samples;
  /// The names and the metrics of the samples that belong to none of the job's rows.
  std::vector<Series> unlisted_rows;
  std::vector<std::string> notes;
  /// Says which measurements were lost, which makes the run incomplete. Empty if none were.
  std::string lacking;
  /// Rows that the process died before reaching. A new process must run them.
  std::vector<protocol::Row> unreached;
  /// Rows that the process had finished, but whose trace was lost when it died. They are run again
  /// separately, so that each further failure does not cost their time again.
  std::vector<protocol::Row> lost;

  std::optional<Failure> failure;
  /// The row in progress at the failure. Empty before the first row and after the last.
  std::string failed_row;
  /// What the process said of its driver and GPU.
  Context facts;
  /// The phases that the process entered, in order, and the times of those that it timed.
  std::vector<std::string> phases;
  std::map<std::string, Clocks> phase_times;
  /// How each process started. This is set only for a user's program with `times_only_start`.
  std::vector<ProcessStart> processes;
  /// From exec to the end of the process.
  Nanoseconds lasted = 0;
  /// The pid of the process that used CUDA, or 0 if it is not known.
  int pid = 0;
  /// The pid of a process that outlived SIGKILL, or 0.
  int survivor = 0;

  [[nodiscard]] bool failed_by(Failure::Kind kind) const {
    return failure && failure->kind == kind;
  }
  /// Whether there is a failure that counts against the target. A skip or an interruption does not.
  [[nodiscard]] bool has_failed() const;
  [[nodiscard]] bool failed_in_startup() const;
  /// From exec to the first kernel, or to the end if it failed on the way.
  [[nodiscard]] Nanoseconds startup_time() const;
};

/// Something that can be measured, in one set-up.
class Target {
 public:
  Target(Setup setup, Executor execute) : setup_(std::move(setup)), execute_(std::move(execute)) {}
  virtual ~Target() = default;

  /// Lists the target's rows without touching a GPU. Returns none if the user interrupts, and
  /// throws UsageError if the target cannot list them.
  [[nodiscard]] virtual std::vector<protocol::Row> rows() const = 0;
  /// Runs the job in a fresh process. What goes wrong in that process is part of the result, and
  /// only an error of graphbench's own is thrown.
  [[nodiscard]] virtual JobResult run(const Job& job, Supervision supervision) const = 0;

  /// Runs the job in a process of this target and in one of `second`, which take turns. It is
  /// called only for rows that say they can, and by default runs one process after the other.
  [[nodiscard]] virtual std::array<JobResult, 2> run_in_turns(
      const Job& job, const Target& second, const Supervision& supervision) const {
    return {run(job, supervision), second.run(job, supervision)};
  }

  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] const Executor& executor() const { return execute_; }

  /// A worker's command, with the environment, the GPUs and the cache that the job asks for.
  [[nodiscard]] Command command_for(const Job& job, const protocol::Request& request) const;

 private:
  Setup setup_;
  Executor execute_;
};

/// The sample that records this failure for a row. It is a skip if the work is unsupported.
Sample failed_sample(const Failure& failure);

}  // namespace graphbench::runner
