#pragma once

#include "bench/targets/target.h"

namespace graphbench::runner {

/// A graphbench-worker: ours, another build's, or one with a user's own benchmarks.
class WorkerTarget : public Target {
 public:
  using Target::Target;

  [[nodiscard]] std::vector<protocol::Row> rows() const override;
  /// If the job has several copies, returns the result of the one that fared worst. Throws
  /// UsageError if a tool's traces cannot be kept.
  [[nodiscard]] JobResult run(const Job& job, Supervision supervision) const override;
  [[nodiscard]] std::array<JobResult, 2> run_in_turns(
      const Job& job, const Target& second, const Supervision& supervision) const override;

 private:
  [[nodiscard]] JobResult run_once(const Job& job, const Supervision& supervision) const;
  [[nodiscard]] JobResult run_with_own_cache(Job job, const Supervision& supervision) const;
};

/// What one worker process, and the tool that it ran under, mean for the rows that it was given.
JobResult worker_result(const std::vector<protocol::Row>& rows, const Transcript& transcript,
                        const ToolResult& tool);

}  // namespace graphbench::runner
