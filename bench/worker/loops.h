#pragma once

#include "bench/worker/cuda_handles.h"
#include "kernels/conditional.h"

namespace graphbench::worker {

inline constexpr int kWhileVersion = 12040;

/// A loop of a fixed number of trips that counts them on the device, in several forms.
class DeviceLoop {
 public:
  explicit DeviceLoop(unsigned trips) : trips_(trips) {}

  /// One WHILE node, whose body is one trip.
  [[nodiscard]] Graph build_while() const;
  /// A chain of one node for each trip.
  [[nodiscard]] Graph build_unrolled() const;
  /// Launches each trip from the host, and reads back whether to go on.
  void run_from_host(const Stream& stream) const;

  /// Throws a Failure unless the device made exactly this many whole loops.
  void verify(unsigned loops) const;

 private:
  [[nodiscard]] kernels::Loop loop() const { return {state_.data(), trips_}; }

  unsigned trips_;
  DeviceArray<kernels::LoopState> state_{1};
  Pinned<unsigned> trip_read_back_ = make_pinned<unsigned>();
};

}  // namespace graphbench::worker
