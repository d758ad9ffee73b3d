#pragma once

#include <algorithm>
#include <cstdint>

#include "support/clock.h"

namespace graphbench::trace {

/// A call that gives the GPU work or waits for it, as the search for steps sees it.
struct Work {
  enum class Kind : std::uint8_t {
    kernel,
    graph,
    /// A memset, or a copy within the device.
    other,
    host_function,
    copy,
    wait,
    /// A wait that follows another wait of its thread, with no work in between.
    idle_wait,
  };

  /// Equal for calls that do the same: one kernel, graphs of one structure, or one other function.
  std::uint64_t key = 0;
  /// A hash of the executable graph's handle, for the launch of a graph.
  std::uint32_t executable = 0;
  Kind kind = Kind::kernel;
  /// Whether, since the call before it, the program has loaded or unloaded code, or built a graph.
  bool follows_load = false;
  bool follows_build = false;
  /// Whether this call itself loads code.
  bool loads = false;
  Nanoseconds began = 0;
  Nanoseconds ended = 0;

  [[nodiscard]] bool computes() const { return kind <= Kind::graph; }
  [[nodiscard]] bool waits() const { return kind >= Kind::wait; }

  /// Estimates when earlier work ended, given that it was all launched by `end` and that this call
  /// follows it. A wait that comes long afterwards and returns at once shows only that the work had
  /// ended earlier, so just its own time is added.
  [[nodiscard]] Nanoseconds end_of_work(Nanoseconds end) const {
    const Nanoseconds took = ended - began;
    return took >= began - end ? std::max(end, ended) : end + took;
  }
};

}  // namespace graphbench::trace
