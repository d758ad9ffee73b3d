#pragma once

#include "bench/doctor/evidence.h"
#include "bench/targets/setup.h"

namespace graphbench::doctor {

/// A worker that keeps a context, and with it the GPUs, open. It calls the driver all the while,
/// and so shows whether another process's start holds it up.
class ContextHolder {
 public:
  ContextHolder(const runner::Setup& setup, runner::Interrupts& interrupts);

  /// Returns why it has no context after `timeout`, or nothing.
  std::optional<std::string> wait_until_ready(Nanoseconds timeout);
  /// Reads the worker's events. Call it every few seconds, so that the worker's pipe does not fill.
  void keep_up() { process_.follow(0); }
  /// The time for which its calls were held up since this was last asked. Nothing if it has ended.
  std::optional<Nanoseconds> take_blocked_time();
  [[nodiscard]] bool has_ended() const { return process_.is_over(); }
  runner::Transcript stop() { return process_.stop(); }

 private:
  runner::Background process_;
  std::size_t counted_events_ = 0;
};

}  // namespace graphbench::doctor
