#pragma once

#include <cstdint>

namespace graphbench::worker {

/// Work that a profiler must record. Kernels inside conditional nodes and graphs launched by the
/// device are left out, because how those are recorded differs between CUPTI versions.
struct TracedWork {
  std::uint64_t kernels = 0;
  std::uint64_t graph_launches = 0;

  TracedWork& operator+=(const TracedWork& more) {
    kernels += more.kernels;
    graph_launches += more.graph_launches;
    return *this;
  }
};

}  // namespace graphbench::worker
