#include "bench/worker/work/footprint.h"

#include "bench/worker/cuda/cuda_check.h"
#include "model/failure.h"
#include "support/posix.h"

namespace graphbench::worker {

std::int64_t host_bytes_in_use() {
  const std::optional<std::int64_t> bytes = resident_bytes();
  if (!bytes) throw Unsupported("cannot read /proc/self/statm");
  return *bytes;
}

std::int64_t device_bytes_in_use() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<std::int64_t>(total - free);
}

double bytes_per_object(const std::function<void()>& make_object,
                        const std::function<std::int64_t()>& bytes_in_use, FootprintLimits limits) {
  unsigned made = 0;
  const auto make_then_await_step = [&](unsigned count) {
    for (unsigned i = 0; i < count; ++i, ++made) make_object();
    const std::int64_t before = bytes_in_use();
    for (unsigned i = 0; i < limits.most && bytes_in_use() == before; ++i, ++made) make_object();
    return bytes_in_use();
  };
  const std::int64_t first = make_then_await_step(limits.unmeasured);
  made = 0;
  const std::int64_t last = make_then_await_step(limits.least);
  if (last < first) throw Unsupported("memory in use fell during the count; is the GPU shared?");
  return static_cast<double>(last - first) / made;
}

}  // namespace graphbench::worker
