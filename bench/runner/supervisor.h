#pragma once

#include <functional>
#include <memory>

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

/// A phase that is still going on.
struct Look {
  int pid = 0;
  std::string phase;
  Nanoseconds elapsed = 0;
};

inline constexpr Nanoseconds kLookInterval = 200 * kMillisecond;

struct Supervision {
  Nanoseconds phase_timeout = 0;
  /// Called about once a second while a phase stalls. May be empty.
  std::function<void(const Stall&)> on_stall;
  /// How many processes of the command start together.
  int copies = 1;
  /// Called each kLookInterval of a phase; false times the process out. May be empty.
  std::function<bool(const Look&)> on_look;
};

/// Runs a process that speaks the protocol, to its end or its deadline, and leaves none of its
/// descendants behind. It sleeps between events, and every wait is bounded. Returns a
/// transcript for each copy.
std::vector<Transcript> supervise(const Command& command, const Supervision& supervision,
                                  Interrupts& interrupts);

/// A process that goes on while others are supervised. It must not fill its pipe between two calls
/// of follow(), and it is killed at the latest with this object.
class Background {
 public:
  Background(const Command& command, Interrupts& interrupts);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  /// Takes in what it has sent, and waits for more until it ends, `patience` has passed, or
  /// `is_enough` says so.
  void follow(Nanoseconds patience, const std::function<bool(const Transcript&)>& is_enough = {});
  [[nodiscard]] const Transcript& so_far() const;
  [[nodiscard]] bool is_over() const;
  /// Kills it if need be, and waits as supervise() does.
  Transcript stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// supervise(), or a stand-in that runs nothing.
using Executor = std::function<std::vector<Transcript>(const Command&, const Supervision&)>;

}  // namespace graphbench::runner
