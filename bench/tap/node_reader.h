#pragma once

#include <cuda.h>

#include "bench/protocol/recorded_graph.h"

/// Asks the driver what one node does. Each returns false if the driver does not say.
namespace graphbench::tap {

struct KernelIdentity {
  CUfunction function = nullptr;
  /// Mangled. Empty with a driver before CUDA 12.3.
  std::string name;

  auto operator<=>(const KernelIdentity&) const = default;
};

bool read_kernel(CUgraphNode node, protocol::RecordedNode& read, KernelIdentity& identity);
bool read_copy(CUgraphNode node, protocol::RecordedNode& read);
bool read_memset(CUgraphNode node, protocol::RecordedNode& read);

}  // namespace graphbench::tap
