// The parts of the cases' work that need no GPU.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "bench/worker/work/footprint.h"
#include "bench/worker/work/topology.h"
#include "model/failure.h"

namespace graphbench::worker {
namespace {

using Parents = std::vector<std::vector<unsigned>>;

TEST(Topologies, HaveTheirShapes) {
  EXPECT_EQ(make_topology("chain", 3).parents, (Parents{{}, {0}, {1}}));
  EXPECT_EQ(make_topology("parallel", 6).parents, (Parents{{}, {}, {}, {}, {0}, {1}}));
  EXPECT_EQ(make_topology("fan", 5).parents, (Parents{{}, {0}, {0}, {0}, {1, 2, 3}}));
  EXPECT_EQ(make_topology("diamonds", 7).parents,
            (Parents{{}, {0}, {0}, {1, 2}, {3}, {3}, {4, 5}}));
  EXPECT_THAT(make_topology("parallel", 6).sinks(), testing::ElementsAre(2, 3, 4, 5));
}

TEST(Topologies, PutParentsFirstAtEverySize) {
  for (const char* shape : {"chain", "parallel", "fan", "diamonds", "decoder", "children", "pdl"}) {
    for (unsigned nodes = 1; nodes < 30; ++nodes) {
      const Topology topology = make_topology(shape, nodes);
      ASSERT_EQ(topology.size(), nodes);
      for (unsigned node = 0; node < nodes; ++node) {
        ASSERT_THAT(topology.parents[node], testing::Each(testing::Lt(node))) << shape;
      }
    }
  }
}

TEST(Footprint, SeesThroughAPoolThatGrowsInSteps) {
  constexpr std::int64_t kStep = 2'000'000;
  std::int64_t needed = -300'000;  // what the pool had free
  const auto pool = [&] { return (needed + kStep) / kStep * kStep; };
  EXPECT_EQ(bytes_per_object([&] { needed += 25'000; }, pool, {10, 50, 500}), 25'000);
  EXPECT_EQ(bytes_per_object([] {}, pool, {10, 50, 500}), 0);
  EXPECT_THROW(bytes_per_object([&] { needed -= 25'000; }, pool, {10, 50, 500}), Unsupported);
}

}  // namespace
}  // namespace graphbench::worker
