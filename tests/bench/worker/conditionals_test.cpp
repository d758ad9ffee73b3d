#include "bench/tap/conditionals.h"

#include <gmock/gmock.h>

namespace graphbench::tap {
namespace {

TEST(Conditionals, KeepsTheLatestNodesWhenItsTableFills) {
  constexpr std::size_t kTable = 1 << 16;
  // Each byte's address serves as the handle of a node, and of that node's body.
  std::vector<char> handles(2 * kTable + 1);
  const auto node_at = [&](std::size_t at) { return reinterpret_cast<CUgraphNode>(&handles[at]); };
  const auto body_at = [&](std::size_t at) { return reinterpret_cast<CUgraph>(&handles[at]); };
  const DriverFunction add_node{.id = function_id("cuGraphAddNode")};
  Conditionals conditionals;
  for (std::size_t at = 0; at < handles.size(); ++at) {
    CUgraphNode node = node_at(at);
    CUgraph body = body_at(at);
    CUgraphNodeParams made{.type = CU_GRAPH_NODE_TYPE_CONDITIONAL};
    made.conditional = {.type = CU_GRAPH_COND_TYPE_WHILE, .size = 1, .phGraph_out = &body};
    conditionals.note(
        {add_node, {reinterpret_cast<Word>(&node), 0, 0, 0, reinterpret_cast<Word>(&made)}});
  }
  EXPECT_FALSE(conditionals.find(node_at(kTable - 1)));
  for (const std::size_t at : {kTable, 2 * kTable - 1, 2 * kTable}) {
    EXPECT_THAT(conditionals.find(node_at(at)),
                testing::Optional(testing::Field(&Conditionals::Node::bodies,
                                                 testing::ElementsAre(body_at(at)))));
  }
}

}  // namespace
}  // namespace graphbench::tap
