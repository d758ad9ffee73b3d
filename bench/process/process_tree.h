#pragma once

#include <sys/types.h>

#include "bench/process/command.h"
#include "support/posix.h"

namespace graphbench::runner {

/// A command and all its descendants, run under a reaper. None outlives this object unless the
/// kernel cannot kill it.
class ProcessTree {
 public:
  /// `partner` is a socket for the program to inherit, or negative.
  ProcessTree(const Command& command, int partner);
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;
  ~ProcessTree();

  /// Has the reaper kill them all. `reports` closes when they are gone.
  void kill();
  /// Kills one of them. Returns false if there is no such process in the tree.
  [[nodiscard]] bool kill_member(int pid) const;

  // The reader closes each at its end.
  Descriptor events;
  Descriptor output;
  Descriptor reports;

 private:
  Descriptor kill_pipe_;
  pid_t reaper_ = 0;
};

}  // namespace graphbench::runner
