#include "bench/worker/latch.h"

#include "bench/worker/failure.h"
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

double Latch::time(const Stream& stream, const std::function<void()>& enqueue) {
  volatile kernels::LatchState* state = state_.get();
  {
    const Hold hold(state, stream);
    check(cudaEventRecord(begin_.get(), stream.get()), "cudaEventRecord");
    enqueue();
    check(cudaEventRecord(end_.get(), stream.get()), "cudaEventRecord");
  }
  synchronize(stream);
  if (state->timed_out != 0) {
    throw Failure(Cause::error, "the latch timed out before the host had queued the work");
  }
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, begin_.get(), end_.get()), "cudaEventElapsedTime");
  return static_cast<double>(milliseconds) * kMillisecond;
}

}  // namespace graphbench::worker
