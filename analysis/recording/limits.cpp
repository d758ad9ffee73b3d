#include "analysis/recording/limits.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/recording/operation_fields.h"
#include "support/display.h"

namespace graphbench {
namespace {

using Problem = std::optional<std::string>;

double product(const Dimensions& size) {
  return static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]);
}

Problem find_field_out_of_bounds(const Operation& operation) {
  Problem problem;
  visit_fields(operation.kind, [&]<typename Value>(const char* name, Value Operation::*member,
                                                   Bounds bounds) {
    const auto check = [&](std::int64_t value) {
      if (value < bounds.least || value > bounds.most)
        problem = fmt::format("\"{}\" is not from {} to {}", name, bounds.least, bounds.most);
    };
    if constexpr (std::is_same_v<Value, Dimensions>)
      std::ranges::for_each(operation.*member, check);
    if constexpr (std::is_integral_v<Value>) check(operation.*member);
  });
  return problem;
}

Problem find_kernel_problem(const Operation& kernel) {
  if (kernel.grid[1] > 65535 || kernel.grid[2] > 65535)
    return "a grid is at most 65535 blocks high and deep";
  if (product(kernel.block) > 1024 || kernel.block[2] > 64)
    return "a block has at most 1024 threads, and is at most 64 deep";
  if (kernel.cluster == Dimensions{}) return std::nullopt;
  if (product(kernel.cluster) < 1 || product(kernel.cluster) > 16)
    return "a cluster has 1 to 16 blocks";
  for (std::size_t axis = 0; axis < kernel.grid.size(); ++axis) {
    if (kernel.grid.at(axis) % kernel.cluster.at(axis) != 0)
      return "the grid is not a whole number of clusters";
  }
  return std::nullopt;
}

Problem find_bodies_problem(const Operation& owner) {
  std::int64_t most = owner.kind == NodeKind::child || owner.is_conditional() ? 1 : 0;
  if (owner.kind == NodeKind::if_node) most = 2;
  if (owner.kind == NodeKind::switch_node) most = kMostBodies;
  if (owner.bodies > most || (most > 0 && owner.bodies == 0))
    return fmt::format("a node of kind {} cannot have {} bodies", name_of(owner.kind),
                       owner.bodies);
  const bool has_else = owner.kind == NodeKind::if_node && owner.bodies == 2;
  if (owner.is_conditional() && (owner.taken >= owner.bodies || (has_else && owner.taken < 0)))
    return fmt::format("it cannot take body {} of {}", owner.taken, owner.bodies);
  return std::nullopt;
}

double estimated_ns(const SkeletonNode& node) {
  constexpr double kNodeNs = 2000;
  constexpr double kHostNodeNs = 50'000;
  constexpr double kBlockNs = 5;
  constexpr double kRowNs = 10;
  const Operation& operation = node.operation;
  const bool is_on_device =
      operation.from == MemoryKind::device && operation.to == MemoryKind::device;
  const auto rows = static_cast<double>(operation.rows);
  const double bytes = rows * static_cast<double>(operation.bytes);
  switch (operation.kind) {
    case NodeKind::kernel:
      return kNodeNs + static_cast<double>(node.duration_ns) + kBlockNs * product(operation.grid);
    case NodeKind::memcpy:
    case NodeKind::memset:
      return kNodeNs + kRowNs * rows + bytes / (is_on_device ? 100 : 3);
    case NodeKind::host:
      return kHostNodeNs;
    case NodeKind::while_node:
      return 2 * kNodeNs * static_cast<double>(1 + operation.trips);
    default:
      return kNodeNs;
  }
}

bool may_be_in_conditional(NodeKind kind) {
  return kind != NodeKind::host && kind != NodeKind::event_wait && kind != NodeKind::event_record &&
         kind != NodeKind::alloc && kind != NodeKind::free;
}

Problem find_edge_problem(const std::vector<SkeletonNode>& nodes, const SkeletonNode& node) {
  for (const Edge& edge : node.edges) {
    if (edge.is_plain()) continue;
    if (nodes[edge.parent].operation.kind != NodeKind::kernel ||
        (edge.is_programmatic && node.operation.kind != NodeKind::kernel))
      return "only kernels have programmatic edges, and ports other than 0";
  }
  return std::nullopt;
}

}  // namespace

Problem find_problem(const Operation& operation) {
  if (Problem problem = find_field_out_of_bounds(operation)) return problem;
  if (operation.kind == NodeKind::kernel) {
    if (Problem problem = find_kernel_problem(operation)) return problem;
  }
  if (operation.rows > 1 && operation.pitch < operation.bytes)
    return "its pitch is less than the bytes of a row";
  if (operation.element_bytes == 3 || operation.bytes % operation.element_bytes != 0 ||
      operation.pitch % operation.element_bytes != 0)
    return "it is not a whole number of elements of 1, 2 or 4 bytes";
  return find_bodies_problem(operation);
}

bool can_change(const Operation& operation, NodeChange change) {
  const NodeKind kind = operation.kind;
  if (change == NodeChange::enabling) return kind <= NodeKind::memset;
  return change == NodeChange::none || (kind != NodeKind::empty && kind != NodeKind::alloc &&
                                        kind != NodeKind::free && !operation.is_conditional());
}

Problem find_problem(const Skeleton& skeleton) {
  const std::vector<SkeletonNode>& nodes = skeleton.nodes;
  std::vector<bool> is_in_conditional(nodes.size());
  std::vector<bool> is_freed(nodes.size());
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    const SkeletonNode& node = nodes[place];
    const Operation& operation = node.operation;
    is_in_conditional[place] =
        node.owner != kNoOwner &&
        (is_in_conditional[node.owner] || nodes[node.owner].operation.is_conditional());
    Problem problem = find_edge_problem(nodes, node);
    if (!can_change(operation, node.change))
      problem =
          fmt::format("a node of kind {} cannot be changed in that way", name_of(operation.kind));
    if (is_in_conditional[place] && !may_be_in_conditional(operation.kind))
      problem = fmt::format("a conditional body cannot hold the kind {}", name_of(operation.kind));
    if (node.duration_ns > kLongestKernelNs)
      problem = "it runs longer than the limit of " + duration_text(kLongestKernelNs);
    if (operation.kind == NodeKind::free) {
      const std::size_t freed = place - operation.distance;
      if (freed >= place || nodes[freed].operation.kind != NodeKind::alloc || is_freed[freed])
        return fmt::format("node {}: it frees no allocation, or one that is freed already", place);
      is_freed[freed] = true;
    }
    if (problem) return fmt::format("node {}: {}", place, *problem);
  }
  if (estimated_launch_ns(skeleton) <= kLongestLaunchNs) return std::nullopt;
  return "its kernels, copies and loops could make one launch take longer than the limit of " +
         duration_text(kLongestLaunchNs);
}

double estimated_launch_ns(const Skeleton& skeleton) {
  const std::vector<double> runs = skeleton.runs_per_launch();
  double total = 0;
  for (std::size_t place = 0; place < runs.size(); ++place)
    total += runs[place] * estimated_ns(skeleton.nodes[place]);
  return total;
}

}  // namespace graphbench
