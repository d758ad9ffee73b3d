#pragma once

#include <algorithm>
#include <array>

#include "model/driver_functions.h"

namespace graphbench::tap {

/// Chooses the calls of one thread whose stacks are taken: the first few of each kind, and then
/// ever fewer.
class SiteSampler {
 public:
  /// Returns how many calls this one's stack stands for, or 0 if its stack is not to be taken.
  /// Calls are of one kind if they have the same function, the same function before them and the
  /// same depth in the stack. `depth` is the address of any local variable.
  unsigned count_if_due(FunctionId function, const void* depth) {
    constexpr unsigned kLongestInterval = 1021;
    const std::uint64_t mixed =
        ((reinterpret_cast<std::uintptr_t>(depth) << 16) + (last_ << 8) + function) *
        0x9e3779b97f4a7c15;
    last_ = function;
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

  unsigned last_ = 0;
  unsigned samples_ = 0;
  std::array<Kind, 256> kinds_{};
};

}  // namespace graphbench::tap
