#pragma once

#include "analysis/doctor/evidence.h"
#include "bench/runner/setup.h"

namespace graphbench::doctor {

/// A worker that keeps a context, and with it the GPUs, open. It calls the driver all the while,
/// and so shows whether another process's start holds it up.
class Holder {
 public:
  Holder(const runner::Setup& setup, runner::Interrupts& interrupts);

  /// Returns why it has no context after `patience`, or nothing.
  std::optional<std::string> wait_until_ready(Nanoseconds patience);
  /// To be called every few seconds.
  void keep_up() { process_.follow(0); }
  /// The time for which its calls were held up since this was last asked. Nothing if it has ended.
  std::optional<Nanoseconds> take_blocked_time();
  [[nodiscard]] bool has_ended() const { return process_.is_over(); }
  runner::Transcript stop() { return process_.stop(); }

 private:
  runner::Background process_;
  std::size_t counted_events_ = 0;
};

/// Takes the machine's and each GPU's facts from the transcript of a probe of all GPUs.
void take_probe_answers(const runner::Transcript& transcript, Machine& machine);

}  // namespace graphbench::doctor
