#pragma once

#include "bench/runner/command.h"
#include "support/clock.h"

namespace graphbench::runner {

/// What the keeper and its child write to the runner, as raw bytes.
struct KeeperReport {
  enum class Kind { starting, not_started, ended };
  Kind kind = Kind::ended;
  /// The child's pid, an errno or a wait status, by kind.
  int value = 0;
  /// The moment before exec, or the moment of the end with the child's CPU times.
  Clocks at;
};

struct KeeperDescriptors {
  int events;    ///< becomes the child's event descriptor
  int output;    ///< becomes its stdout and stderr
  int reports;   ///< closes when no descendant is left
  int lifeline;  ///< the runner holds the other end
};

/// The life of a keeper, in a process just forked from the runner. It starts the command, adopts
/// whatever that starts, and kills them all when the command ends or the lifeline closes. The
/// runner could not do this itself after a SIGKILL.
[[noreturn]] void run_keeper(const Command& command, KeeperDescriptors descriptors) noexcept;

}  // namespace graphbench::runner
