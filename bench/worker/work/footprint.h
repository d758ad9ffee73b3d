#pragma once

#include <cstdint>
#include <functional>

namespace graphbench::worker {

/// This process's resident memory.
std::int64_t host_bytes_in_use();
/// The memory in use on the whole GPU, so another process's allocations count too.
std::int64_t device_bytes_in_use();

struct FootprintLimits {
  /// Objects to make first, which use up what the driver's pools had free.
  unsigned unmeasured;
  unsigned least;
  /// The most objects to make while waiting for the memory in use to step up. There are two such
  /// waits.
  unsigned most;
};

/// The bytes that each further object costs. Memory is taken in large steps, so objects are counted
/// from one step up to a later one. Throws Unsupported if the memory in use falls, as when another
/// process frees some.
double bytes_per_object(const std::function<void()>& make_object,
                        const std::function<std::int64_t()>& bytes_in_use, FootprintLimits limits);

/// The same for executable graphs of so many nodes.
double bytes_per_graph(const std::function<void()>& make_exec,
                       const std::function<std::int64_t()>& bytes_in_use, std::size_t nodes);

}  // namespace graphbench::worker
