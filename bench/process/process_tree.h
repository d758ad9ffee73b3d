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

  /// Has the reaper kill every process of the tree. `reports` closes when they are gone.
  void kill();
  /// Kills one process of the tree. Returns false if the tree has no such process.
  [[nodiscard]] bool kill_member(int pid) const;

  // Whoever reads these closes each one when it reaches end of file.
  Descriptor events;
  Descriptor output;
  Descriptor reports;

 private:
  Descriptor kill_pipe_;
  pid_t reaper_ = 0;
};

}  // namespace graphbench::runner
