#pragma once

#include "bench/targets/program_stop.h"
#include "support/pattern.h"

namespace graphbench::runner {

/// Waits until a program is ready, runs its client, and has it stopped when the client ends.
class ProgramClient {
 public:
  /// With no `ready` pattern, a program is ready once it listens on a TCP port. With no `client`,
  /// this only notes when it is ready.
  ProgramClient(const std::optional<Pattern>& ready, const std::optional<Command>& client,
                ProgramTraces& traces, ProgramStop& stop)
      : pattern_(ready), client_(client), traces_(traces), stop_(stop) {}

  /// Installs this object's callbacks in `supervision`. That must outlive the run and must not be
  /// copied, because a callback refers to it.
  void attach(Supervision& supervision);

  /// When the program became ready, or 0 if it has not.
  [[nodiscard]] Nanoseconds ready_at() const { return ready_at_; }
  /// How long the client ran, or 0 if no client has ended.
  [[nodiscard]] Nanoseconds client_time() const { return ended_ ? ended_->lasted() : 0; }
  /// Finds a failure of the program as a server: it never became ready, or its client failed.
  /// `program` says how the program itself ended.
  [[nodiscard]] std::optional<Failure> find_failure(const Transcript& program) const;

 private:
  void become_ready();

  const std::optional<Pattern>& pattern_;
  const std::optional<Command>& client_;
  ProgramTraces& traces_;
  ProgramStop& stop_;
  Nanoseconds ready_at_ = 0;
  std::optional<Transcript> ended_;
};

}  // namespace graphbench::runner
