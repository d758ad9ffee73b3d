#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/protocol/events.h"

namespace graphbench::runner {

/// How a supervised process ended.
struct Ending {
  enum class Kind { exited, signalled, timed_out, interrupted, not_started, broke_protocol };
  Kind kind = Kind::exited;
  /// The exit status or the signal.
  int code = 0;
  /// For a time-out, how long it stalled and how; otherwise the error, if any.
  std::string detail;
  Clocks at;
};

/// All that the supervisor saw of one process.
struct Transcript {
  int pid = 0;
  /// The moment before exec.
  Clocks began;
  std::vector<protocol::Event> events;
  /// The end of what it wrote to stdout and stderr.
  std::string output_tail;
  Ending ending;
  /// It, or a process that it started, outlived SIGKILL.
  bool survived = false;

  template <typename Wanted>
  [[nodiscard]] const Wanted* find() const {
    for (const protocol::Event& event : events) {
      if (const auto* found = std::get_if<Wanted>(&event)) return found;
    }
    return nullptr;
  }

  template <typename Unwanted>
  void drop() {
    std::erase_if(events, [](const protocol::Event& event) {
      return std::holds_alternative<Unwanted>(event);
    });
  }

  /// The phase and row in progress after the events so far.
  [[nodiscard]] protocol::PhaseEntered position() const;
  [[nodiscard]] std::map<std::string, std::string> facts() const;
};

inline constexpr std::string_view kTimeoutCause = "timeout";

/// Why a process does not count as a success.
struct Fault {
  std::string phase;
  /// What to group by: a signal's name, "timeout", "CUDA error 700", "wrong_result"...
  std::string cause;
  /// Names the phase and the cause.
  std::string message;
  /// The GPU itself hit an error, such as an illegal address.
  bool is_gpu_fault = false;
};

/// Nothing if the process said "done" and exited with 0, or if the user interrupted it.
std::optional<Fault> find_fault(const Transcript& transcript);

/// Whether it has no fault, and was not interrupted either.
bool ended_well(const Transcript& transcript);

/// What each phase took that ran to its end.
std::map<std::string, Clocks> phase_times(const Transcript& transcript);

/// Such as "SIGSEGV".
std::string signal_name(int signal);

}  // namespace graphbench::runner
