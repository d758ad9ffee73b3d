#pragma once

#include <functional>

#include "bench/runner/command.h"
#include "bench/runner/interrupts.h"
#include "bench/runner/transcript.h"

namespace graphbench::runner {

/// A phase that has lasted long enough to tell the user about.
struct Stall {
  protocol::PhaseEntered position;
  Nanoseconds elapsed = 0;
  /// Such as "sleeping".
  std::string activity;
};

struct Supervision {
  Nanoseconds phase_timeout = 0;
  /// Called about once a second while a phase stalls. May be empty.
  std::function<void(const Stall&)> on_stall;
  /// How many processes of the command start together.
  int copies = 1;
};

/// Runs a process that speaks the protocol, to its end or its deadline, and leaves none of its
/// descendants behind. It sleeps between events, and every wait is bounded. Returns a
/// transcript for each copy.
std::vector<Transcript> supervise(const Command& command, const Supervision& supervision,
                                  Interrupts& interrupts);

/// supervise(), or a stand-in that runs nothing.
using Executor = std::function<std::vector<Transcript>(const Command&, const Supervision&)>;

}  // namespace graphbench::runner
