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
  /// At least so many bytes, which stay until this is destroyed. Null if there is no room.
  char* get(MemoryKind kind, bool is_source, std::size_t bytes);

 private:
  struct Buffer {
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
  };
  /// The last of each is the largest.
  std::map<std::pair<MemoryKind, bool>, std::vector<Buffer>> buffers_;
};

/// What a node of a skeleton works with.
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
  /// It has a kernel more for each loop that did not end in one.
  Skeleton skeleton;
  std::vector<StandInNode> nodes;
  /// The nodes that lost a feature, or shared memory, which this GPU or driver lacks.
  unsigned adapted = 0;
};

/// Throws Unsupported if the graph needs more than such an adaptation.
StandInNodes make_stand_ins(Skeleton skeleton, CopyBuffers& buffers);

}  // namespace graphbench::worker
