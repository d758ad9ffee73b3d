#pragma once

#include "analysis/trace/host_log.h"
#include "analysis/trace/summary.h"
#include "model/start_account.h"

namespace graphbench::trace {

/// All that was seen of one run of a user's program.
struct ProgramRun {
  std::vector<ProcessSummary> processes;
  CommandSpan command;
  HostLog host;
  /// The end of the program's output, if it failed.
  std::optional<std::string> failure_output;
};

struct StartEnd {
  Nanoseconds moment = 0;
  /// What ended the start, as in StartAccount::until.
  const char* until = kUntilExit;
};

/// A start ends when the program is ready. Failing that, it ends when the last rank begins its
/// steps, or else when the exit begins.
StartEnd end_of_start(const ProgramRun& run);

/// Gives each moment of the start to the process that the others wait for. That is one that is
/// working, and a rank if there is a choice. Every part keeps all of its details.
StartAccount account_for_start(const ProgramRun& run);

}  // namespace graphbench::trace
