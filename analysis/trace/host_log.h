#pragma once

#include "analysis/trace/call_log.h"

/// What the runner saw of a program's processes from outside, by looking at their main threads now
/// and then.
namespace graphbench::trace {

enum class ThreadState : std::uint8_t {
  running,
  waits_for_disk,
  /// It sleeps, and another thread of its process runs.
  waits_for_thread,
  asleep,
};

/// A span of time in which every look found a process in the same state.
struct HostState {
  Nanoseconds began = 0;
  Nanoseconds ended = 0;
  /// The process's name, which an exec changes.
  std::string name;
  ThreadState thread = ThreadState::running;
  /// An index into HostLog::stacks. It is empty if the process has no Python that can be read.
  std::optional<std::uint32_t> stack;
  bool collects_garbage = false;
  std::uint64_t bytes_read = 0;
};

struct HostProcess {
  int pid = 0;
  /// The states are in order of time, with no gaps between them.
  std::vector<HostState> states;
};

struct HostLog {
  std::vector<Frame> frames;
  /// Each stack is a list of indexes into `frames`, the innermost first.
  std::vector<std::vector<std::uint32_t>> stacks;
  /// The oldest first.
  std::vector<HostProcess> processes;
  /// Why a process's Python could not be read. Empty if all could.
  std::string problem;
};

}  // namespace graphbench::trace
