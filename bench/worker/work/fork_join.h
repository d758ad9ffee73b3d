#pragma once

#include <optional>

#include "bench/worker/cuda/cuda_handles.h"

namespace graphbench::worker {

/// Arithmetic on one word that forks onto two streams and joins again, `forks` times in a row. A
/// kernel that runs too early, or not at all, changes the output.
class ForkJoin {
 public:
  enum class Memory { pinned, device };

  ForkJoin(unsigned forks, Memory memory);

  /// Launches the kernels on `stream` and on a second one, or captures them.
  void enqueue(const Stream& stream) const;
  [[nodiscard]] unsigned kernel_count() const { return kKernelsInFork * forks_; }

  /// The stream must be idle for these two. check_output() throws FailureError unless the output
  /// follows from `input`.
  void set_input(unsigned input, const Stream& stream) const;
  void check_output(unsigned input, const Stream& stream) const;

 private:
  static constexpr unsigned kKernelsInFork = 3;

  /// The input, and then the result of each kernel.
  [[nodiscard]] unsigned* cells() const { return device_ ? device_->data() : pinned_.get(); }
  void copy(unsigned* to, const unsigned* from, const Stream& stream) const;

  unsigned forks_;
  Pinned<unsigned> pinned_;
  std::optional<DeviceArray<unsigned>> device_;
  Stream side_ = make_stream();
  CudaEvent fork_ = make_event(cudaEventDisableTiming);
  CudaEvent join_ = make_event(cudaEventDisableTiming);
};

}  // namespace graphbench::worker
