#pragma once

#include "analysis/trace/call_log.h"
#include "model/audit.h"

namespace graphbench::audit {

/// One call of a step, as the simulation runs it. Times are in nanoseconds.
struct Operation {
  /// What it puts on its stream.
  enum class Role : std::uint8_t { nothing, work, record_event, await_event };
  /// What the host waits for in it.
  enum class Awaited : std::uint8_t { nothing, stream, event, device };

  const trace::LoggedCall* call = nullptr;
  /// The host's time before the call, and in it. The second leaves out waiting for the GPU.
  double gap = 0;
  double took = 0;
  /// How long the GPU works on it, and how long the GPU pauses before it.
  double work = 0;
  double pause = 0;
  /// Added to the GPU's time, so that a simulated wait ends when the real one did.
  double correction = 0;
  std::uint32_t step = 0;
  /// Streams and events are each numbered from 0.
  std::uint32_t stream = 0;
  std::uint32_t event = 0;
  Call kind = Call::none;
  Role role = Role::nothing;
  Awaited awaits = Awaited::nothing;
  HostActivity activity = HostActivity::other_calls;
  /// Whether `work` was measured.
  bool is_timed = true;

  [[nodiscard]] bool waits() const { return awaits != Awaited::nothing; }
  [[nodiscard]] bool computes() const {
    return role == Role::work && (kind == Call::kernel || kind == Call::launch);
  }
  [[nodiscard]] bool copies() const {
    return role == Role::work && (kind == Call::copy || kind == Call::blocking_copy);
  }
  [[nodiscard]] bool is_eager_kernel() const { return role == Role::work && kind == Call::kernel; }

  /// Edits the operation as if the program had not made the call. The gap before it stays.
  void remove_call() {
    took = 0;
    role = Role::nothing;
    awaits = Awaited::nothing;
  }
};

using Operations = std::vector<Operation>;

// What the GPU and the driver add to work that is ready to run, as measured on an H200.
// Where they are wrong for a GPU, corrections make up the difference.
inline constexpr double kPauseOnStream = 1100;
inline constexpr double kPauseInGraph = 100;
inline constexpr double kPauseBeforeGraph = 2500;
/// From the end of the work until the wait for it returns.
inline constexpr double kWakeUp = 2000;
/// A launch call that has nothing to load or to upload, with no profiler.
inline constexpr double kPlainLaunch = 3500;

}  // namespace graphbench::audit
