#pragma once

#include "bench/protocol/request.h"
#include "bench/worker/cuda/cuda_handles.h"
#include "bench/worker/profiling/profile.h"
#include "bench/worker/timing/axes.h"
#include "bench/worker/timing/phases.h"

namespace graphbench::worker {

/// What a scenario's body is given. A scenario is a case that runs once, in a process of its own,
/// and opens and closes the profile itself. The process has one context, like the programs that
/// such cases come from.
struct Scenario {
  Axes axes;
  const protocol::Request& request;
  Phases& phases;
  Profile& profile;
  const Stream& stream;
  /// The row's value. If the case leaves it empty, the value is the time of the whole case.
  std::optional<protocol::Measured> sample;

  /// Profile::open(), in a phase of this name. Returns what it took.
  Clocks open_profile(const std::string& phase, Buffers buffers = Buffers::per_thread_if_possible) {
    const Clocks took = phases.time(phase, [&] { profile.open(buffers); });
    profile.describe();
    return took;
  }

  void report(const Clocks& took) {
    sample = {.real_ns = static_cast<double>(took.wall),
              .cpu_ns = static_cast<double>(took.user + took.system),
              .iterations = 1};
  }
};

}  // namespace graphbench::worker
