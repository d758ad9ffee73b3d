#pragma once

#include <functional>

#include "bench/worker/work/device_launch.h"
#include "bench/worker/work/graph_building.h"
#include "kernels/loop.h"

namespace graphbench::worker {

inline constexpr int kWhileVersion = 12040;

/// A loop of a fixed number of trips that counts them on the device, in several forms. A trip is a
/// chain of `body` kernels.
class DeviceLoop {
 public:
  explicit DeviceLoop(unsigned trips, unsigned body = 1) : trips_(trips), body_(body) {}

  /// One WHILE node.
  [[nodiscard]] Graph build_while() const;
  /// Appends a WHILE node to `chain`. A nested loop is armed again at every trip of the outer one.
  /// `add_inner` may append to the body, before the loop's own kernels.
  void add_while(Chain& chain, bool is_nested,
                 const std::function<void(Chain&)>& add_inner = {}) const;
  /// All trips as one chain.
  [[nodiscard]] Graph build_unrolled() const;
  /// One trip, which launches its own graph again. For instantiate_for_device().
  [[nodiscard]] Graph build_relaunching(const DeviceLaunchError& error) const;
  /// Launches each trip from the host, and reads back whether to go on.
  void run_from_host(const std::vector<KernelCall>& trip, const Stream& stream) const;

  /// How many kernels a whole loop runs.
  [[nodiscard]] std::uint64_t kernel_count() const { return std::uint64_t{trips_} * body_; }
  /// The kernels of one trip.
  [[nodiscard]] std::vector<KernelCall> trip() const;

  /// Throws FailureError unless the device made exactly this many whole loops, with every step in
  /// turn.
  void verify(unsigned loops) const;

 private:
  [[nodiscard]] kernels::Loop loop() const { return {state_.data(), trips_, body_ - 1}; }
  void add_trip(Chain& chain, const KernelCall& last) const;

  unsigned trips_;
  unsigned body_;
  DeviceArray<kernels::LoopState> state_{1};
  Pinned<unsigned> trip_read_back_ = make_pinned<unsigned>();
};

}  // namespace graphbench::worker
