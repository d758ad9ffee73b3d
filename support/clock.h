#pragma once

#include <sys/resource.h>

#include <cstdint>

namespace graphbench {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds kMicrosecond = 1'000;
inline constexpr Nanoseconds kMillisecond = 1'000'000;
inline constexpr Nanoseconds kSecond = 1'000'000'000;

/// The monotonic clock, which all processes of a machine share.
Nanoseconds monotonic_now();

/// CPU time of all threads of this process. A system call: keep it out of short timed spans.
Nanoseconds process_cpu_now();

/// CPU time of the calling thread alone. It is a system call too.
Nanoseconds thread_cpu_now();

/// The unit of the times in /proc.
Nanoseconds clock_tick();

/// Readings of a process's three clocks, or the difference between two readings.
struct Clocks {
  Nanoseconds wall = 0;
  Nanoseconds user = 0;
  Nanoseconds system = 0;

  static Clocks now();
  static Clocks from(Nanoseconds wall, const rusage& usage);

  Clocks operator-(const Clocks& earlier) const {
    return {wall - earlier.wall, user - earlier.user, system - earlier.system};
  }
  Clocks operator+(const Clocks& more) const {
    return {wall + more.wall, user + more.user, system + more.system};
  }
  bool operator==(const Clocks&) const = default;
};

}  // namespace graphbench
