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
  /// The end of its output, if it failed.
  std::optional<std::string> failure_output;
};

struct StartEnd {
  Nanoseconds moment = 0;
  /// As in StartAccount.
  const char* until = kUntilExit;
};

/// When the program was ready, or its last rank began its steps, or else its exit began.
StartEnd end_of_start(const ProgramRun& run);

/// Each moment goes to the process that the end waits for: one that works, and of those a rank.
/// The details are whole.
StartAccount account_for_start(const ProgramRun& run);

}  // namespace graphbench::trace
