#pragma once

#include "bench/targets/target.h"

namespace graphbench::runner {

/// A user's command. The tap, which the driver loads into each of its processes, times its start.
/// The phases are those of the process that spent longest in the driver.
class ProgramTarget : public Target {
 public:
  /// Throws UsageError if the command cannot be run, or if this build has no tap.
  ProgramTarget(Setup setup, Executor execute, std::vector<std::string> command);

  [[nodiscard]] std::vector<protocol::Row> rows() const override;
  [[nodiscard]] JobResult run(const Job& job, Supervision supervision) const override;

 private:
  std::vector<std::string> command_;
  std::string cupti_;
};

}  // namespace graphbench::runner
