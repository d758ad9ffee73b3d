#pragma once

#include "bench/targets/tap_logs.h"
#include "model/name_filter.h"

namespace graphbench::runner {

struct Program {
  /// Empty if the target is a worker.
  std::vector<std::string> command;
  /// How long it runs before it is stopped, or 0 to wait for its end.
  Nanoseconds duration = 0;
  /// Of the rows that its runs bring to light.
  NameFilter filter;
  /// For `doctor`: the result has the phases of the start, and no rows.
  bool times_only_start = false;
  /// For `record`: has the tap keep the graphs, and is called with them when a run has ended.
  std::function<void(const TapLogs&)> take_graphs;
};

/// A user's command, which the tap times from inside. It lists one row for each profiler state,
/// and only a run shows which other rows it has.
class ProgramTarget : public Target {
 public:
  /// Throws UsageError if the command cannot be run, or if this build has no tap.
  ProgramTarget(Setup given, Executor execute, Program program);

  [[nodiscard]] std::vector<protocol::Row> rows() const override;
  [[nodiscard]] JobResult run(const Job& job, Supervision supervision) const override;

 private:
  /// Why the job cannot be run at all, if it cannot.
  [[nodiscard]] std::optional<Failure> find_obstacle(const std::string& state) const;
  [[nodiscard]] Command tapped_command(const Job& job, const TapLogs& logs) const;
  void add_rows(const protocol::Row& row, const std::vector<Rank>& ranks,
                const Transcript& transcript, JobResult& result) const;

  Program program_;
  /// The real driver library, or why there is none.
  std::string driver_;
  std::string driver_absence_;
  // What is learned as the jobs run.
  mutable std::optional<std::string> default_cupti_;
  mutable bool has_own_profiler_ = false;
};

}  // namespace graphbench::runner
