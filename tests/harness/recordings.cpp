#include "tests/harness/recordings.h"

#include <algorithm>

#include "analysis/recording/limits.h"

namespace graphbench::test {
namespace {

class RandomGraph {
 public:
  explicit RandomGraph(std::mt19937& random) : random_(random) {}

  Skeleton make() {
    made_.is_captured = below(2) == 0;
    made_.is_updated_often = true;
    add_body(kNoOwner, 0, 0);
    return made_;
  }

 private:
  std::int64_t below(std::size_t count) { return static_cast<std::int64_t>(random_() % count); }

  Operation operation(int depth, bool allows_conditionals, bool is_in_conditional) {
    const std::int64_t which = below(depth < 3 ? 14 : 9);
    if (which == 5)
      return {.kind = NodeKind::memset, .bytes = 4 * (1 + below(99)), .element_bytes = 4};
    if (which == 6)
      return {.kind = NodeKind::memcpy,
              .bytes = 100,
              .rows = 1 + below(3),
              .pitch = 128,
              .to = below(2) == 0 ? MemoryKind::device : MemoryKind::pinned};
    if (which == 7) return {is_in_conditional ? NodeKind::empty : NodeKind::host};
    if (which == 8) return {is_in_conditional ? NodeKind::empty : NodeKind::event_record};
    if (which == 9) return {.kind = NodeKind::child, .bodies = 1};
    if (which == 10 && allows_conditionals)
      return {.kind = NodeKind::while_node, .bodies = 1, .trips = below(4)};
    if (which == 11 && allows_conditionals)
      return {.kind = NodeKind::if_node, .bodies = 1, .taken = below(2) - 1};
    if (which == 12 && allows_conditionals)
      return {.kind = NodeKind::switch_node, .bodies = 3, .taken = below(4) - 1};
    return {.kind = NodeKind::kernel,
            .kernel = below(3),
            .grid = {2 + 2 * below(2), 1, 1},
            .cluster = which == 0 ? Dimensions{2, 1, 1} : Dimensions{},
            .shared_bytes = 60'000 * below(2),
            .argument_bytes = which == 1 ? 5000 : 8 << below(8)};
  }

  /// Mostly a chain, with some forks.
  std::vector<Edge> edges_from(const std::vector<std::uint32_t>& earlier, bool is_kernel) {
    std::vector<Edge> edges;
    for (const std::uint32_t parent : earlier) {
      if (parent == earlier.back() ? below(5) != 0 : below(2 * earlier.size()) == 0)
        edges.push_back({parent});
    }
    if (is_kernel && edges.size() == 1 && below(4) == 0 &&
        made_.nodes[edges[0].parent].operation.kind == NodeKind::kernel)
      edges[0] = {edges[0].parent, EdgePort::programmatic, true};
    return edges;
  }

  void add_body(std::uint32_t owner, std::uint32_t body, int depth, bool allows_conditionals = true,
                bool is_in_conditional = false) {
    std::vector<std::uint32_t> places;
    for (std::int64_t left = 1 + below(depth == 0 ? 20 : 4); left > 0; --left) {
      SkeletonNode node{operation(depth, allows_conditionals, is_in_conditional), {}, owner, body};
      const bool is_kernel = node.operation.kind == NodeKind::kernel;
      node.edges = edges_from(places, is_kernel);
      if (is_kernel) node.duration_ns = 1000 + below(2000);
      const auto change =
          static_cast<NodeChange>(owner == kNoOwner && below(3) == 0 ? 1 + below(2) : 0);
      if (can_change(node.operation, change) && node.operation.rows == 1 &&
          node.operation.bodies == 0)
        node.change = change;
      places.push_back(static_cast<std::uint32_t>(made_.nodes.size()));
      made_.nodes.push_back(node);
      for (std::uint32_t inner = 0; inner < node.operation.bodies; ++inner) {
        add_body(places.back(), inner, depth + 1,
                 allows_conditionals && node.operation.is_conditional(),
                 is_in_conditional || node.operation.is_conditional());
      }
    }
  }

  std::mt19937& random_;
  Skeleton made_;
};

}  // namespace

Skeleton chain_of(const std::vector<Operation>& operations) {
  Skeleton chain;
  for (const Operation& operation : operations) {
    const auto place = static_cast<std::uint32_t>(chain.nodes.size());
    chain.nodes.push_back({operation});
    if (place > 0) chain.nodes.back().edges = {{place - 1}};
  }
  return chain;
}

Skeleton random_skeleton(std::mt19937& random) {
  return RandomGraph(random).make();
}

Recording recording_of(const std::vector<Skeleton>& skeletons) {
  Recording recording;
  RecordingBuilder builder(recording);
  for (const Skeleton& skeleton : skeletons) {
    builder.add(skeleton, {.number = std::ssize(recording.graphs) + 1,
                           .launches = 100,
                           .updated_launches = skeleton.is_updated_often ? 100 : 0});
  }
  return recording;
}

}  // namespace graphbench::test
