#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/protocol/events.h"
#include "support/signal_name.h"

namespace graphbench::runner {

/// All that the supervisor saw of one process.
struct Transcript {
  int pid = 0;
  /// The moment before exec.
  Clocks began;
  std::vector<protocol::Event> events;
  /// The phase and the row that it had reached.
  protocol::PhaseEntered position{kProcessPhase};
  /// A process that sends events has succeeded only if it says "done".
  bool sends_events = true;
  /// The end of what it wrote to stdout and stderr, with credentials masked.
  std::string output_tail;
  /// How it ended, unless that was an exit with status 0.
  std::optional<Failure> ending;
  /// Its exit status, or the signal that killed it.
  int code = 0;
  Clocks ended;
  /// The processes that were still running when it ended, or was stopped.
  std::vector<int> killed;
  /// Whether the process, or one that it started, outlived SIGKILL.
  bool survived = false;

  template <typename Wanted>
  [[nodiscard]] const Wanted* find() const {
    for (const protocol::Event& event : events) {
      if (const auto* found = std::get_if<Wanted>(&event)) return found;
    }
    return nullptr;
  }

  [[nodiscard]] std::map<std::string, std::string> facts() const;
  [[nodiscard]] bool ended_by(Failure::Kind kind) const { return ending && ending->kind == kind; }
  /// From exec to the end, or 0 if it never began.
  [[nodiscard]] Nanoseconds lasted() const { return began.wall > 0 ? (ended - began).wall : 0; }
};

/// Returns nothing if the process finished its work and exited with 0.
std::optional<Failure> find_failure(const Transcript& transcript);

}  // namespace graphbench::runner
