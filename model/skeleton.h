#pragma once

#include <array>
#include <cstdint>
#include <vector>

/// A skeleton is a CUDA graph without its code and its data: the nodes, their sizes, the edges
/// between them, and what the program changes between launches.
namespace graphbench {

/// Up to `batch_memop`, the values follow the order of CUgraphNodeType.
enum class NodeKind {
  kernel,
  memcpy,
  memset,
  host,
  child,
  empty,
  event_wait,
  event_record,
  semaphore_signal,
  semaphore_wait,
  alloc,
  free,
  batch_memop,
  if_node,
  while_node,
  switch_node,
  other,
};

enum class MemoryKind { device, pinned, pageable, managed };

using Dimensions = std::array<std::int64_t, 3>;

/// What a node does. Each field belongs to the kinds that its comment names.
struct Operation {
  NodeKind kind = NodeKind::empty;

  // Kernels. `kernel` numbers the program's distinct functions.
  std::int64_t kernel = 0;
  Dimensions grid = {1, 1, 1};
  Dimensions block = {1, 1, 1};
  /// All zero if the kernel has no clusters.
  Dimensions cluster = {0, 0, 0};
  std::int64_t shared_bytes = 0;
  std::int64_t static_shared_bytes = 0;
  std::int64_t arguments = 0;
  std::int64_t argument_bytes = 0;
  std::int64_t cooperative = 0;
  std::int64_t priority = 0;
  std::int64_t cluster_policy = 0;
  std::int64_t sync_domain = 0;
  std::int64_t carveout = -1;

  // A copy or a memset covers `rows` rows of `bytes` bytes, which begin `pitch` bytes apart. An
  // allocation uses only `bytes`.
  std::int64_t bytes = 1;
  std::int64_t rows = 1;
  std::int64_t pitch = 0;
  std::int64_t element_bytes = 1;
  MemoryKind from = MemoryKind::device;
  MemoryKind to = MemoryKind::device;

  /// A free: how many nodes earlier its allocation is.
  std::int64_t distance = 1;

  /// Child graphs and conditional nodes.
  std::int64_t bodies = 0;
  /// WHILE.
  std::int64_t trips = 1;
  /// IF and SWITCH: the body that runs, or -1 for none.
  std::int64_t taken = 0;

  [[nodiscard]] bool is_conditional() const {
    return kind >= NodeKind::if_node && kind <= NodeKind::switch_node;
  }
  /// From the first byte that a copy or a memset touches to the last.
  [[nodiscard]] std::int64_t span() const { return (rows - 1) * pitch + bytes; }
};

/// Says when the next node may start. The values follow the order of CUDA's ports.
enum class EdgePort { completion, programmatic, launch_order };

struct Edge {
  std::uint32_t parent = 0;
  EdgePort port = EdgePort::completion;
  bool is_programmatic = false;

  [[nodiscard]] bool is_plain() const { return port == EdgePort::completion && !is_programmatic; }
};

/// What the program does to a node between launches.
enum class NodeChange { none, parameters, enabling };

/// The owner of the nodes that are in no body.
inline constexpr std::uint32_t kNoOwner = ~0U;

struct SkeletonNode {
  Operation operation;
  /// The edges from its parents, which are all in the same body as the node.
  std::vector<Edge> edges;
  /// The child graph or conditional node that it is inside, and in which of its bodies.
  std::uint32_t owner = kNoOwner;
  std::uint32_t body = 0;
  std::int64_t duration_ns = 0;
  NodeChange change = NodeChange::none;
};

// Flags of an instantiation.
inline constexpr std::int64_t kAutoFreeFlag = 1;
inline constexpr std::int64_t kUploadFlag = 2;
inline constexpr std::int64_t kDeviceLaunchFlag = 4;

struct Skeleton {
  /// Each node comes after its parents. An owner is followed directly by the nodes of its bodies,
  /// one body after another.
  std::vector<SkeletonNode> nodes;
  std::int64_t flags = 0;
  /// Whether it was captured from a stream, rather than built node by node.
  bool is_captured = false;
  /// Whether the program updates it from another graph, with cudaGraphExecUpdate.
  bool is_updated_whole = false;
  /// Whether updates come before most launches.
  bool is_updated_often = false;

  [[nodiscard]] bool has_updates() const {
    bool has_changes = is_updated_whole;
    for (const SkeletonNode& node : nodes) has_changes |= node.change != NodeChange::none;
    return has_changes;
  }

  /// How often each node runs in one launch.
  [[nodiscard]] std::vector<double> runs_per_launch() const {
    std::vector<double> runs;
    runs.reserve(nodes.size());
    for (const SkeletonNode& node : nodes) {
      double count = 1;
      if (node.owner != kNoOwner) {
        const Operation& owner = nodes[node.owner].operation;
        if (owner.is_conditional()) count = owner.taken == node.body ? 1 : 0;
        if (owner.kind == NodeKind::while_node) count = static_cast<double>(owner.trips);
        count *= runs[node.owner];
      }
      runs.push_back(count);
    }
    return runs;
  }
};

}  // namespace graphbench
