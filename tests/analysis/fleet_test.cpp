#include "analysis/trends/fleet.h"

#include <fmt/format.h>

#include "analysis/formats/run_reader.h"
#include "tests/harness/noise.h"
#include "tests/harness/repeats.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

const std::string kOnDevice = "Conditional/While/trips:100/profiler:none";
const std::string kOnHost = "Graph/Instantiate/shape:chain/nodes:100/profiler:none";

RunDigest node(const std::string& name, double device_ns, double host_ns, Context context = {}) {
  context.insert({{"gpu_name", "H200"}, {"kernel_module", "580"}, {"host_name", name}});
  return make_digest(name,
                     our_run({steady(kOnDevice, device_ns), steady(kOnHost, host_ns)}, context));
}

std::vector<RunDigest> like_nodes(int count) {
  std::vector<RunDigest> nodes;
  nodes.reserve(count);
  for (int i = 0; i < count; ++i)
    nodes.push_back(node(fmt::format("n{}", i), 100 + i % 2, 100 + i % 3));
  return nodes;
}

/// The nodes that are not healthy, such as "odd outlier".
std::vector<std::string> unhealthy(std::vector<RunDigest> nodes,
                                   const std::vector<RunDigest>& more = {}) {
  nodes.insert(nodes.end(), more.begin(), more.end());
  std::vector<std::string> texts;
  for (const Node& each : judge_fleet(nodes, {}).nodes) {
    if (each.status != Node::Status::healthy)
      texts.push_back(fmt::format("{} {}", each.file, status_name(each.status)));
  }
  return texts;
}

TEST(Fleet, WhatHealthyMachinesDifferByIsNoOutlierEvenInATightGroup) {
  for (const int count : {2, 5, 200}) {
    EXPECT_THAT(unhealthy(like_nodes(count), {node("odd", 108, 135)}), IsEmpty());
    EXPECT_THAT(unhealthy(like_nodes(count), {node("odd", 125, 100)}), ElementsAre("odd outlier"));
    EXPECT_THAT(unhealthy(like_nodes(count), {node("odd", 100, 200)}), ElementsAre("odd outlier"));
    EXPECT_THAT(unhealthy(like_nodes(count), {node("fast", 50, 50)}), IsEmpty());
  }
}

TEST(Fleet, AStartThatEndsAtAnotherLineIsNotJudged) {
  const auto ready = [](const char* name, const char* end, double time) {
    return make_digest(name,
                       our_run({steady("Program/Ready/profiler:none", time)}, {{kReadyKey, end}}));
  };
  const std::vector<RunDigest> usual = {ready("a", "up", 1e9), ready("b", "up", 1e9),
                                        ready("c", "up", 1e9)};
  EXPECT_THAT(unhealthy(usual, {ready("odd", "up", 3e9)}), testing::ElementsAre("odd outlier"));
  EXPECT_THAT(unhealthy(usual, {ready("odd", "serving", 3e9)}),
              testing::ElementsAre("odd not_judged"));
}

TEST(Fleet, TheOnlyNodeThatSharesItsGpuIsNotJudgedSlow) {
  EXPECT_THAT(unhealthy(like_nodes(5), {node("odd", 300, 100, {{kOtherProcessesKey, "pid 7"}})}),
              testing::ElementsAre("odd not_judged"));
}

TEST(Fleet, AWideGroupRaisesTheBar) {
  std::vector<RunDigest> wide;
  wide.reserve(30);
  for (int i = 0; i < 30; ++i) wide.push_back(node("n", 100 + 2 * i, 100));
  EXPECT_THAT(unhealthy(wide), IsEmpty());
  EXPECT_THAT(unhealthy(wide, {node("odd", 400, 100)}), ElementsAre("odd outlier"));
}

TEST(Fleet, ASmallGroupThatIsUnevenDoesNotHideASlowNode) {
  EXPECT_THAT(unhealthy({node("a", 100, 100), node("b", 107, 130), node("odd", 150, 130)}),
              ElementsAre("odd outlier"));
}

TEST(Fleet, OtherHardwareIsAGroupOfItsOwn) {
  const RunDigest older = node("old", 300, 300, {{"gpu_name", "A100"}});
  EXPECT_THAT(unhealthy(like_nodes(5), {older, older, older}), IsEmpty());
  EXPECT_THAT(unhealthy(like_nodes(5), {older}), ElementsAre("old not_judged"));
  EXPECT_EQ(judge_fleet({older}, {}).gate, Gate::cannot_judge);
}

TEST(Fleet, AnOutlierComesWithWhatSetsItApart) {
  std::vector<RunDigest> nodes = like_nodes(5);
  nodes.push_back(node("odd", 200, 100, {{"kernel_module", "570"}, {"env_CUDA_X", "1"}}));
  const Node worst = judge_fleet(nodes, {}).nodes.front();
  ASSERT_EQ(worst.differences.size(), 2);
  EXPECT_EQ(worst.differences[0].key, "env_CUDA_X");
  EXPECT_EQ(worst.differences[1].base, "580");
  EXPECT_EQ(worst.problems.at(0).name, kOnDevice);
}

TEST(Fleet, NamesFailedAndStallingNodes) {
  const Context gpu = {{"gpu_name", "H200"}};
  Series stalling = steady(kOnHost, 100);
  stalling.samples[0].real_ns = 80e9;
  EXPECT_THAT(
      unhealthy(like_nodes(9),
                {make_digest("crash", our_run({steady(kOnDevice, 100),
                                               with_failures(steady(kOnHost, 100), 1)},
                                              gpu)),
                 make_digest("lost", our_run({steady(kOnDevice, 100), skipped(kOnHost)}, gpu)),
                 make_digest("dead", our_run({}, {{kCompleteKey, "false"}})),
                 make_digest("stall", our_run({steady(kOnDevice, 100), stalling}, gpu)),
                 node("cut", 100, 100, {{kCompleteKey, "false"}})}),
      ElementsAre("crash failed", "lost failed", "dead failed", "stall outlier", "cut not_judged"));
}

TEST(Fleet, ANodeThatIsTypicalInAllButOneStallIsFound) {
  Series stalling = steady(kOnHost, 101);
  stalling.samples.back().real_ns = 80e9;
  EXPECT_THAT(unhealthy({node("fast", 100, 100), node("slow", 100, 102),
                         make_digest("stall", our_run({steady(kOnDevice, 100), stalling},
                                                      {{"gpu_name", "H200"}}))}),
              ElementsAre("stall outlier"));
}

TEST(Fleet, SaysWhatItDidNotCompare) {
  std::vector<RunDigest> nodes = like_nodes(3);
  for (const char* name : {"first", "again"})
    nodes.push_back(node(name, 100, 100, {{"gpu_uuid", "GPU-7"}}));
  EXPECT_THAT(judge_fleet(nodes, {}).warnings,
              ElementsAre(AllOf(HasSubstr("GPU-7"), HasSubstr("first, again"))));
  EXPECT_THAT(
      unhealthy(nodes,
                {make_digest("narrow", our_run({steady(kOnDevice, 100)},
                                               {{"gpu_name", "H200"}, {kFilterKey, "While"}}))}),
      ElementsAre("narrow not_judged"));
}

TEST(Fleet, TwoRealHealthyMachinesRaiseNoAlarm) {
  std::vector<RunDigest> nodes;
  add_blocks(Noise("steady.csv"), 10, nodes);
  add_blocks(Noise("steady_other_h200.csv"), 10, nodes);
  EXPECT_THAT(unhealthy(nodes), IsEmpty());

  // On one of these, Graph/Capture stayed in a mode twice as slow as the other's usual one.
  const auto runs = read_archive(GRAPHBENCH_SOURCE "/tests/data/runs/two-machines.tar.xz");
  const auto real = [&](std::size_t index) {
    return make_digest(std::to_string(index), runs.at(index), NameFilter("-FirstStart|cupti"));
  };
  for (const std::size_t most : {0, 1})
    EXPECT_THAT(unhealthy(std::vector<RunDigest>(9, real(most)), {real(1 - most)}), IsEmpty());
}

TEST(Fleet, ASideOfAnAbIsAHealthyPeerOfAPlainRun) {
  const Runs side = read_archive(GRAPHBENCH_SOURCE "/results/h200/580.178.04/ab-self.tar.xz").at(0);
  const NameFilter unprofiled("profiler:none");
  const RunDigest in_ab = make_digest("ab", side, unprofiled);
  const RunDigest plain = make_digest("plain", read_runs(kStandardRun), unprofiled);
  EXPECT_THAT(unhealthy(std::vector<RunDigest>(9, plain), {in_ab}), IsEmpty());
  EXPECT_THAT(unhealthy(std::vector<RunDigest>(9, in_ab), {plain}), IsEmpty());
}

}  // namespace
}  // namespace graphbench::test
