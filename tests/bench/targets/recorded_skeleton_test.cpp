// From what the tap counted to what a graph usually does.
#include "bench/targets/recorded_skeleton.h"

#include <gmock/gmock.h>

namespace graphbench::runner {
namespace {

using protocol::RecordedNode;

Skeleton skeleton_of_counts(const std::vector<RecordedNode>& nodes, const std::vector<Edge>& edges,
                            Omissions& omissions) {
  const protocol::RecordedGraph header{nodes.size(), edges.size()};
  std::vector<std::uint64_t> file(header.file_size() / sizeof(std::uint64_t) + 1);
  auto* graph = new (file.data()) protocol::RecordedGraph(header);
  std::ranges::copy(nodes, graph->nodes().begin());
  std::ranges::copy(edges, graph->edges().begin());
  return recorded_skeleton(*graph, 10, 0, omissions);
}

RecordedNode kernel_run(std::uint64_t runs, std::uint32_t owner = kNoOwner,
                        std::uint32_t body = 0) {
  return {.operation = {NodeKind::kernel}, .owner = owner, .body = body, .runs = runs};
}

RecordedNode holder(NodeKind kind, std::int64_t bodies, std::uint32_t owner = kNoOwner) {
  return {.operation = {.kind = kind, .bodies = bodies}, .owner = owner};
}

TEST(RecordedSkeleton, AKernelThatStartsEarlyIsTimedFromItsParentsEnd) {
  // The sums of real time stamps wrap round.
  const auto timed = [](std::uint64_t start, std::uint64_t end, std::uint32_t edges) {
    constexpr std::uint64_t kBeginning = UINT64_MAX - 20'000;
    return RecordedNode{.operation = {NodeKind::kernel},
                        .edge_count = edges,
                        .runs = 10,
                        .sum_of_starts = kBeginning + 10 * start,
                        .sum_of_ends = kBeginning + 10 * end};
  };
  Omissions omissions;
  const Skeleton skeleton =
      skeleton_of_counts({timed(0, 5000, 0), timed(100, 7000, 1), timed(7500, 8500, 1)},
                         {{0, EdgePort::programmatic, true}, {1}}, omissions);
  EXPECT_THAT(skeleton.nodes,
              testing::ElementsAre(testing::Field(&SkeletonNode::duration_ns, 5000),
                                   testing::Field(&SkeletonNode::duration_ns, 2000),
                                   testing::Field(&SkeletonNode::duration_ns, 1000)));
}

TEST(RecordedSkeleton, ConditionalNodesDoWhatTheirKernelsRunsShow) {
  Omissions omissions;
  const Skeleton skeleton = skeleton_of_counts(
      {holder(NodeKind::while_node, 1), holder(NodeKind::child, 1, 0), kernel_run(50, 1),
       holder(NodeKind::while_node, 1, 0), kernel_run(152, 3), holder(NodeKind::if_node, 1, 0),
       kernel_run(0, 5), holder(NodeKind::switch_node, 2), kernel_run(3, 7, 0), kernel_run(7, 7, 1),
       holder(NodeKind::if_node, 2), kernel_run(0, 10, 0)},
      {}, omissions);
  EXPECT_EQ(skeleton.nodes[0].operation.trips, 5);
  EXPECT_EQ(skeleton.nodes[3].operation.trips, 3);
  EXPECT_EQ(skeleton.nodes[5].operation.taken, -1);
  EXPECT_EQ(skeleton.nodes[7].operation.taken, 1);
  EXPECT_EQ(skeleton.nodes[10].operation.taken, 1) << "the body that has no kernel to show it";
  EXPECT_EQ(omissions["loops whose trips vary make the mean number"], 1);
  EXPECT_EQ(omissions["branches that vary take the usual way"], 1);
}

TEST(RecordedSkeleton, ANodeThatNoFileCouldHoldIsListed) {
  Omissions omissions;
  const Skeleton skeleton =
      skeleton_of_counts({{{.kind = NodeKind::memcpy, .bytes = 0}}}, {}, omissions);
  EXPECT_EQ(skeleton.nodes[0].operation.kind, NodeKind::other);
  EXPECT_THAT(omissions,
              testing::Contains(testing::Pair(testing::HasSubstr("no replay could build"), 1)));
}

}  // namespace
}  // namespace graphbench::runner
