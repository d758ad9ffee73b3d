#pragma once

#include "bench/protocol/events.h"

namespace graphbench::protocol {

/// The worker's end of the event channel.
class Sender {
 public:
  /// Sends the Hello event. A negative descriptor means that there is no runner, and events are
  /// discarded.
  explicit Sender(int descriptor);

  [[nodiscard]] bool has_runner() const { return descriptor_ >= 0; }
  void send(const Event& event) const;

 private:
  int descriptor_;
};

/// From now on, a fatal signal first sends a Crash event, and then has its usual effect.
void report_crashes();

}  // namespace graphbench::protocol
