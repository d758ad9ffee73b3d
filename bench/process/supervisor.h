#pragma once

#include <functional>
#include <memory>

#include "bench/process/command.h"
#include "bench/process/interrupts.h"
#include "bench/process/transcript.h"

namespace graphbench::runner {

/// A phase that is still going on.
struct PhaseStatus {
  int pid = 0;
  protocol::PhaseEntered position;
  Nanoseconds elapsed = 0;
  /// Such as "sleeping". Known only once the phase has lasted a second or two.
  std::string activity;
};

inline constexpr Nanoseconds kPollInterval = 200 * kMillisecond;

struct Supervision {
  Nanoseconds phase_timeout = 0;
  /// Called about once a second while a phase stalls. May be empty.
  std::function<void(const PhaseStatus&)> on_stall;
  /// How many processes of the command start together.
  int copies = 1;
  /// Called each poll_interval of a phase; false interrupts the process. May be empty.
  std::function<bool(const PhaseStatus&)> on_poll;
  /// For a process that sends no events: corrects the status at each poll. May be empty.
  std::function<void(PhaseStatus&)> find_phase;
  /// A second program to start in place of copies. It shares a socket with the first.
  const Command* partner = nullptr;
  /// How much of the end of its output is kept.
  std::size_t output_bytes = 2048;
  Nanoseconds poll_interval = kPollInterval;
  /// Called with the process's pid once it has started. It returns the time at which to call it
  /// again. May be empty.
  std::function<Nanoseconds(int)> look;
  /// Called with each line of its output. May be empty.
  std::function<void(const std::string&)> on_line;
  /// Called after each wake-up until it returns a command. That command, the client, then runs
  /// beside the process with the same time-out, and is stopped if the process fails. May be empty.
  std::function<const Command*()> find_client;
  std::function<void(Transcript)> on_client_end;
};

/// Runs a process to its end or its deadline, and leaves none of its descendants behind. It sleeps
/// between events, and every wait is bounded. Returns a transcript for each copy, or for
/// the command and its partner.
std::vector<Transcript> supervise(const Command& command, const Supervision& supervision,
                                  Interrupts& interrupts);

class ProcessMonitor;

/// A process that goes on while others are supervised. It must not fill its pipe between two calls
/// of follow(), and it is killed at the latest with this object.
class Background {
 public:
  Background(const Command& command, Interrupts& interrupts);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  /// Reads what the process has sent, and waits for more until it ends, `timeout` has passed, or
  /// `is_enough` returns true.
  void follow(Nanoseconds timeout, const std::function<bool(const Transcript&)>& is_enough = {});
  [[nodiscard]] const Transcript& so_far() const;
  [[nodiscard]] bool is_over() const;
  /// Has it killed, and does not wait.
  void interrupt();
  /// Kills it if need be, and waits as supervise() does.
  Transcript stop();

 private:
  Interrupts& interrupts_;
  /// The time-out is too long ever to pass, because follow() bounds each wait.
  Supervision supervision_{.phase_timeout = 2'000'000 * kSecond};
  std::unique_ptr<ProcessMonitor> monitor_;
};

/// supervise(), or a stand-in that runs nothing.
using Executor = std::function<std::vector<Transcript>(const Command&, const Supervision&)>;

Executor make_executor(Interrupts& interrupts);

}  // namespace graphbench::runner
