#pragma once

#include <vector>

#include "model/counters.h"
#include "support/clock.h"

/// A control is fixed work that uses no CUDA. Its time lets analysis tell a slower host from a
/// slower driver. Stored results are compared through it, so changing the work needs a new counter.
namespace graphbench::worker {

/// Times a short mix of arithmetic, memory access and system calls, in microseconds.
double time_control_us();

/// The controls that resemble a row's work. They are timed in between its iterations, because a
/// host's speed changes from one tenth of a second to the next.
class RowControls {
 public:
  /// See Metric::is_large().
  explicit RowControls(bool is_large) : is_large_(is_large) {}

  void time_once();
  /// Their medians. There are none if other threads of the process were busy meanwhile: a driver
  /// that slows the controls in that way must not be excused by them.
  [[nodiscard]] Counters counters() const;

 private:
  struct Start {
    Nanoseconds own_cpu = 0;
    Nanoseconds other_threads_cpu = 0;
  };

  bool is_large_;
  Start began_;
  std::map<std::string, std::vector<double>> times_us_;
};

}  // namespace graphbench::worker
