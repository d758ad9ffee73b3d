#pragma once

#include <cuda.h>

#include "bench/protocol/recorded_graph.h"

/// Asks the driver what one node does. Each returns false if the driver does not say.
namespace graphbench::tap {

/// A function, and its mangled name, which is empty with a driver before CUDA 12.3.
using KernelIdentity = std::pair<CUfunction, std::string>;

bool read_kernel(CUgraphNode node, protocol::RecordedNode& read, KernelIdentity& identity);
bool read_copy(CUgraphNode node, protocol::RecordedNode& read);
bool read_memset(CUgraphNode node, protocol::RecordedNode& read);

}  // namespace graphbench::tap
