#pragma once

#include <functional>

#include "bench/worker/timing/trial.h"
#include "kernels/latch.h"

namespace graphbench::worker {

/// Times work on the device alone. A spinning kernel holds the stream while the host queues the
/// work, so that the host's launch cost is not in the figure.
class Latch {
 public:
  /// Throws Unsupported if launches are synchronous.
  Latch();

  /// Gives `watch` the time between two events around what `enqueue` puts on the stream. Its
  /// kernels must have run before, because loading one may wait for the latch. Throws FailureError
  /// if the latch gave up.
  void time(Stopwatch& watch, const Stream& stream, const std::function<void()>& enqueue);

 private:
  Pinned<kernels::LatchState> state_ = make_pinned<kernels::LatchState>();
  CudaEvent begin_ = make_event();
  CudaEvent end_ = make_event();
};

}  // namespace graphbench::worker
