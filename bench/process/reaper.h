#pragma once

#include "bench/process/command.h"
#include "support/clock.h"

namespace graphbench::runner {

/// What the reaper and its child write to the runner, as raw bytes.
struct ReaperReport {
  enum class Kind { starting, not_started, ended, killed };
  Kind kind = Kind::ended;
  /// By kind: the child's pid, an errno, a wait status, or the pid of a process about to be killed.
  int value = 0;
  /// The moment before exec, or the moment of the end with the child's CPU times.
  Clocks at;
};

struct ReaperDescriptors {
  int events;     ///< becomes the child's event descriptor
  int output;     ///< becomes its stdout and stderr
  int reports;    ///< closes when no descendant is left
  int kill_pipe;  ///< when the runner closes its end, or dies, every descendant is killed
  int partner;    ///< becomes the child's partner descriptor, unless it is negative
};

/// The body of a reaper, a process just forked from the runner. It starts the command, adopts
/// whatever that starts, and kills them all when the command ends or `kill_pipe` closes. The runner
/// could not do this itself after a SIGKILL.
[[noreturn]] void run_reaper(const Command& command, ReaperDescriptors descriptors) noexcept;

}  // namespace graphbench::runner
