#pragma once

#include <algorithm>

#include "support/clock.h"

namespace graphbench::tap {

/// The monotonic clock for one thread. Two readings of the system's clock would be half the cost of
/// tracing a call, so this reads it once a millisecond and uses the CPU's counter in between.
class ThreadClock {
 public:
  /// Each reading is later than the one before.
  Nanoseconds now() {
    const std::uint64_t passed = read_counter() - ticks_;
    const Nanoseconds time = passed < usable_ticks_
                                 ? time_ + static_cast<Nanoseconds>(passed * tick_ >> kFractionBits)
                                 : ask_system();
    return last_ = std::max(time, last_ + 1);
  }

 private:
  static constexpr int kFractionBits = 32;

  static std::uint64_t read_counter() {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
  }

  Nanoseconds ask_system();

  /// A reading of the system's clock, and of the counter at that moment.
  Nanoseconds time_ = 0;
  std::uint64_t ticks_ = 0;
  /// The length of a tick in nanoseconds, with kFractionBits bits of fraction, and how many ticks
  /// may pass before the system's clock is read again.
  std::uint64_t tick_ = 0;
  std::uint64_t usable_ticks_ = 0;
  Nanoseconds last_ = 0;
};

}  // namespace graphbench::tap
