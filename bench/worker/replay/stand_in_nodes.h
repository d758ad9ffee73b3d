#pragma once

#include <map>
#include <memory>

#include "bench/worker/cuda/cuda_handles.h"
#include "kernels/stand_in.h"
#include "model/skeleton.h"

namespace graphbench::worker {

/// The memory that copies and memsets work on. Any number of graphs may share it.
class CopyBuffers {
 public:
  /// Returns at least `bytes` of memory, valid until this object is destroyed, or null if there is
  /// no room.
  char* get(MemoryKind kind, bool is_source, std::size_t bytes);

 private:
  struct Buffer {
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
  };
  /// In each list, the last buffer is the largest.
  std::map<std::pair<MemoryKind, bool>, std::vector<Buffer>> buffers_;
};

/// The kernel, the arguments and the memory that one node of a skeleton uses.
struct StandInNode {
  void* function = nullptr;
  kernels::StandIn argument{};
  std::vector<cudaLaunchAttribute> attributes;
  /// Whether this kernel ends each trip of the WHILE loop that owns it.
  bool ends_trip = false;
  char* source = nullptr;
  char* destination = nullptr;
  /// A host node counts its calls here, unless it is null.
  unsigned* calls = nullptr;
};

/// A skeleton as this GPU can run it.
struct StandInNodes {
  /// This has one extra kernel for each loop whose body did not end in a kernel.
  Skeleton skeleton;
  std::vector<StandInNode> nodes;
  /// How many nodes lost a feature, or some shared memory, because this GPU or driver lacks it.
  unsigned adapted = 0;
};

/// Throws Unsupported if dropping such features is not enough to run the graph here.
StandInNodes make_stand_ins(Skeleton skeleton, CopyBuffers& buffers);

}  // namespace graphbench::worker
