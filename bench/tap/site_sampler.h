#pragma once

#include <algorithm>
#include <array>

#include "model/trace.h"

namespace graphbench::tap {

/// Chooses the calls of one thread whose stacks are taken: the first few of each kind, and then
/// ever fewer.
class SiteSampler {
 public:
  /// Returns how many calls this one's stack stands for, or 0 if its stack is not to be taken.
  /// Calls are of one kind if they have the same function, the same function before them and the
  /// same depth in the stack. `depth` is the address of any local variable. All lines of Python
  /// have one depth, so waits are also told apart by what was launched last.
  unsigned count_if_due(const TraceEvent& event, Call call, const void* depth) {
    constexpr unsigned kLongestInterval = 1021;
    constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;
    if (call == Call::kernel || call == Call::launch) launched_ = event.subject;
    // Only five bits are used, so a program with ever new graphs does not get ever new kinds.
    const std::uint64_t launched =
        call == Call::wait || call == Call::blocking_copy ? (launched_ * kSpread) >> 59 : 0;
    const std::uint64_t mixed =
        ((((reinterpret_cast<std::uintptr_t>(depth) << 5) + launched) << 16) + (last_ << 8) +
         event.function) *
        kSpread;
    last_ = event.function;
    Kind& kind = kinds_[mixed >> 56];
    if (kind.left-- > 0) return 0;
    // The interval varies, so that it does not line up with a pattern in the program.
    kind.left = static_cast<std::uint16_t>(kind.interval - ++samples_ % (kind.interval / 4 + 1));
    kind.interval = static_cast<std::uint16_t>(
        std::min(kind.interval + kind.interval / 3U + 1, kLongestInterval));
    return kind.interval;
  }

 private:
  struct Kind {
    std::uint16_t left = 0;
    std::uint16_t interval = 0;
  };

  std::uint64_t launched_ = 0;
  unsigned last_ = 0;
  unsigned samples_ = 0;
  std::array<Kind, 256> kinds_{};
};

}  // namespace graphbench::tap
