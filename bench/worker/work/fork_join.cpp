#include "bench/worker/work/fork_join.h"

#include <fmt/format.h>

#include "kernels/mix.h"
#include "model/failure.h"

namespace graphbench::worker {
namespace {

// A fork multiplies by an odd number, so that no two inputs give one output.
constexpr unsigned kLeftFactor = 2;
constexpr unsigned kRightFactor = 3;
constexpr unsigned kJoinFactor = 7;
constexpr unsigned kForkFactor = kJoinFactor * (kLeftFactor + 1) + kRightFactor + 1;

void make_wait(const Stream& waiting, const Stream& awaited, const CudaEvent& event) {
  record(event, awaited);
  check(cudaStreamWaitEvent(waiting.get(), event.get()), "cudaStreamWaitEvent");
}

}  // namespace

ForkJoin::ForkJoin(unsigned forks, Memory memory)
    : forks_(forks), pinned_(make_pinned<unsigned>(1 + kernel_count())) {
  if (memory == Memory::device) device_.emplace(1 + kernel_count());
}

void ForkJoin::enqueue(const Stream& stream) const {
  for (unsigned* input = cells(); input != cells() + kernel_count(); input += kKernelsInFork) {
    make_wait(side_, stream, fork_);
    launch(kernels::mix({input, input, input + 1, kLeftFactor}), stream);
    launch(kernels::mix({input, input, input + 2, kRightFactor}), side_);
    make_wait(stream, side_, join_);
    launch(kernels::mix({input + 1, input + 2, input + 3, kJoinFactor}), stream);
  }
}

void ForkJoin::copy(unsigned* to, const unsigned* from, const Stream& stream) const {
  if (!device_) return;
  check(cudaMemcpyAsync(to, from, sizeof *to, cudaMemcpyDefault, stream.get()), "cudaMemcpyAsync");
  synchronize(stream);
}

void ForkJoin::set_input(unsigned input, const Stream& stream) const {
  *pinned_ = input;
  copy(cells(), pinned_.get(), stream);
}

void ForkJoin::check_output(unsigned input, const Stream& stream) const {
  unsigned* output = pinned_.get() + kernel_count();
  copy(output, cells() + kernel_count(), stream);
  unsigned expected = input;
  for (unsigned fork = 0; fork < forks_; ++fork) expected *= kForkFactor;
  if (*output == expected) return;
  throw FailureError(
      Failure::Kind::wrong_result,
      fmt::format("the output for input {} was {}, not {}", input, *output, expected));
}

}  // namespace graphbench::worker
