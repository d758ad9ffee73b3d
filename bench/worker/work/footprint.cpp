#include "bench/worker/work/footprint.h"

#include <algorithm>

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

double bytes_per_graph(const std::function<void()>& make_exec,
                       const std::function<std::int64_t()>& bytes_in_use, std::size_t nodes) {
  // However small a graph is, it takes the memory of several nodes.
  constexpr std::size_t kLeastNodes = 20;
  const auto execs_for = [&](std::size_t in_all) {
    return std::max(static_cast<unsigned>(in_all / std::max(nodes, kLeastNodes)), 1U);
  };
  return bytes_per_object(
      make_exec, bytes_in_use,
      {.unmeasured = execs_for(10'000), .least = execs_for(20'000), .most = execs_for(50'000)});
}

}  // namespace graphbench::worker
