#include "bench/worker/work/latch.h"

#include "support/posix.h"

namespace graphbench::worker {
namespace {

/// Holds the stream for its lifetime, so that an exception releases it too.
class Hold {
 public:
  Hold(volatile kernels::LatchState* state, const Stream& stream) : state_(state) {
    state_->released = 0;
    launch(kernels::latch(state_), stream);
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { state_->released = 1; }

 private:
  volatile kernels::LatchState* state_;
};

}  // namespace

Latch::Latch() {
  if (environment_variable("CUDA_LAUNCH_BLOCKING") == "1") {
    throw Unsupported("a latch needs asynchronous launches, and CUDA_LAUNCH_BLOCKING is 1");
  }
}

void Latch::time(Stopwatch& watch, const Stream& stream, const std::function<void()>& enqueue) {
  volatile kernels::LatchState* state = state_.get();
  watch.time([&] {
    {
      const Hold hold(state, stream);
      record(begin_, stream);
      enqueue();
      record(end_, stream);
    }
    synchronize(stream);
  });
  if (state->timed_out != 0) {
    throw FailureError(Failure::Kind::error,
                       "the latch timed out before the host had queued the work");
  }
  watch.report(elapsed_ns(begin_, end_));
}

}  // namespace graphbench::worker
