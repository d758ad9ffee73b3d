#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "model/counters.h"
#include "support/clock.h"

/// A control is fixed work that uses no CUDA. Its time lets analysis tell a slower host from a
/// slower driver. Stored results are compared through it, so changing the work needs a new counter.
namespace graphbench {

using ControlTable = std::array<std::uint32_t, 1024>;

/// A CPU fetches code in lines of this many bytes.
inline constexpr std::size_t kCodeLine = 64;

/// The controls' arithmetic. Independent operations, like driver code, slow down when another
/// thread shares the core. A single dependent chain would not notice.
///
/// It begins a line of code, so that its loop lies within that line in every build. A loop that
/// crosses into the next is up to a quarter slower, at times that the driver's calls are not.
void mix_table(ControlTable& table);

/// Times a short mix of arithmetic, memory access and system calls, in microseconds.
double time_control_us();

/// The times of a row's iterations, slice by slice.
using Slices = std::vector<std::vector<double>>;

/// A control's time at the host speed at which the row took its median. `readings` has one before
/// each slice and one after the last. Their own median would not do: on a host that switches
/// between two speeds, it often falls at one speed and the row's median at the other.
double control_at_median(const Slices& slices, const std::vector<double>& readings);

/// The controls that resemble a row's work. They are timed in between its iterations, because a
/// host's speed changes within milliseconds.
class RowControls {
 public:
  /// See Metric::is_large().
  explicit RowControls(bool is_large) : is_large_(is_large) {}

  [[nodiscard]] bool is_large() const { return is_large_; }
  /// Call this before each slice, and after the last.
  void time_once();
  /// Returns no counters if other threads of the process were busy meanwhile. Otherwise a driver
  /// whose threads slow the controls would have its own slowdown excused.
  [[nodiscard]] Counters counters(const Slices& slices) const;

 private:
  struct Start {
    Nanoseconds own_cpu = 0;
    Nanoseconds other_threads_cpu = 0;
  };

  bool is_large_;
  Start began_;
  std::map<std::string, std::vector<double>> times_us_;
};

}  // namespace graphbench
