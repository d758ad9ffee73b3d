#include "bench/tap/captures.h"

#include "bench/tap/real_driver.h"
#include "support/posix.h"

namespace graphbench::tap {

std::optional<Memory> Memory::now() {
  const RelaxedCaptureMode relaxed;
  std::size_t free = 0;
  std::size_t total = 0;
  const std::optional<std::int64_t> host = resident_bytes();
  if (!host || !relaxed.is_set() || GRAPHBENCH_REAL(cuMemGetInfo_v2, &free, &total) != CUDA_SUCCESS)
    return std::nullopt;
  return Memory{static_cast<std::int64_t>(total - free), *host};
}

void Captures::begin(std::uint64_t stream, std::optional<Memory> in_use) {
  const std::scoped_lock lock(mutex_);
  open_[stream] = in_use;
  any_is_open_ = true;
}

std::optional<Memory> Captures::end(std::uint64_t stream) {
  const std::scoped_lock lock(mutex_);
  const auto open = open_.extract(stream);
  any_is_open_ = !open_.empty();
  return open ? open.mapped() : std::nullopt;
}

std::uint64_t Captures::key_of(CUstream stream) {
  thread_local const char own_stream = 0;
  return reinterpret_cast<std::uintptr_t>(
      stream == CU_STREAM_PER_THREAD ? static_cast<const void*>(&own_stream) : stream);
}

bool Captures::include(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return GRAPHBENCH_REAL(cuStreamIsCapturing, stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace graphbench::tap
