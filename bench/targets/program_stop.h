#pragma once

#include "bench/targets/program_traces.h"

namespace graphbench::runner {

/// Ends a program that would run for ever, as a service manager does: with SIGTERM, and with
/// SIGKILL if that is not enough.
class ProgramStop {
 public:
  /// `duration` counts from now. With 0 the program is never stopped.
  ProgramStop(const ProgramTraces& traces, Nanoseconds duration)
      : traces_(traces), due_(duration > 0 ? monotonic_now() + duration : 0) {}

  /// Pass this to stop_at() if the program will be stopped, but the time is not yet known.
  static constexpr Nanoseconds kLater = INT64_MAX;
  void stop_at(Nanoseconds moment) { due_ = moment; }

  /// Called at each poll. `status` is that of the program, and `command` the pid of its command.
  void poll(int command, PhaseStatus& status);

  [[nodiscard]] bool has_stopped() const { return asked_at_ != 0; }
  [[nodiscard]] const std::set<int>& ended_before_stop() const { return ended_before_stop_; }
  /// Whether the way in which the command ended is explained by our stopping it.
  [[nodiscard]] bool explains(const Transcript& transcript) const;

 private:
  void signal_program(int command, int signal) const;

  const ProgramTraces& traces_;
  Nanoseconds due_;
  Nanoseconds asked_at_ = 0;
  std::set<int> ended_before_stop_;
};

}  // namespace graphbench::runner
