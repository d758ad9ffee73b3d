#pragma once

#include "bench/protocol/events.h"

namespace graphbench::protocol {

/// The worker's end of the event channel.
class Sender {
 public:
  /// Says hello. With a negative descriptor there is no runner, and events go nowhere.
  explicit Sender(int descriptor);

  [[nodiscard]] bool has_runner() const { return descriptor_ >= 0; }
  void send(const Event& event) const;

 private:
  int descriptor_;
};

/// From now on, a fatal signal sends a Crash event, and then takes the course that it would have
/// taken.
void report_crashes();

}  // namespace graphbench::protocol
