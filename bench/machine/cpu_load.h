#pragma once

#include <optional>

#include "support/clock.h"

namespace graphbench {

/// The CPU time that the whole host has had, and how it was used.
struct CpuUse {
  /// The sum over all CPUs, idle or not.
  Nanoseconds total = 0;
  Nanoseconds idle = 0;
  /// What this process and its reaped descendants used.
  Nanoseconds own = 0;
  /// How far off a difference of two readings may be: a clock tick on each CPU.
  Nanoseconds resolution = 0;

  /// Its total is 0 where the kernel does not say.
  static CpuUse now();
};

/// The share of the host's CPUs that other processes certainly used between the two readings.
/// Returns nothing if they are too close together to tell that to a tenth.
std::optional<double> share_of_others(const CpuUse& before, const CpuUse& after);

}  // namespace graphbench
