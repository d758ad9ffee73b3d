// Recording, replaying, explaining and exporting, on a real driver.
#include "analysis/recording/features.h"
#include "analysis/recording/recording_file.h"
#include "bench/worker/replay/checked_replay.h"
#include "support/strings.h"
#include "tests/gpu/needs_gpu.h"
#include "tests/harness/recordings.h"

namespace graphbench::test {
namespace {

/// Avoids the two shapes under "Graphs whose replays fail" in docs/replay.md.
Skeleton without_driver_faults(Skeleton skeleton) {
  for (SkeletonNode& node : skeleton.nodes) {
    if (node.change == NodeChange::enabling && node.operation.kind == NodeKind::memset)
      node.change = NodeChange::none;
  }
  const auto conditionals =
      std::ranges::count_if(skeleton.nodes, &Operation::is_conditional, &SkeletonNode::operation);
  if (conditionals < 2) return skeleton;
  for (const char* feature : {"forks", "attributes"})
    skeleton = without_feature(skeleton, feature, true).value();
  return skeleton;
}

class GpuReplay : public NeedsGpu {
 protected:
  static void run_checked(const Skeleton& skeleton,
                          const std::function<void(worker::StandInNodes&)>& spoil = {}) {
    const worker::Stream stream = worker::make_stream();
    worker::CheckedReplay checked(skeleton, stream);
    checked.run(spoil);
    checked.verify();
  }

  [[nodiscard]] std::string saved(const std::vector<Skeleton>& skeletons) const {
    return scratch.write("x.json", recording_json(recording_of(skeletons)));
  }
};

TEST_F(GpuReplay, AnyGraphPassesItsChecksWithAndWithoutItsFeatures) {
  if (!worker::has_cuda(12080)) GTEST_SKIP() << "SWITCH nodes need CUDA 12.8";
  std::mt19937 random(4);
  for (int trial = 0; trial < 100; ++trial) {
    const Skeleton whole = without_driver_faults(random_skeleton(random));
    EXPECT_NO_THROW(run_checked(whole)) << trial;
    for (const Feature* feature : features_of(whole))
      EXPECT_NO_THROW(run_checked(without_feature(whole, feature->name, true).value()))
          << trial << feature->name;
    ASSERT_FALSE(HasFailure());
  }
}

TEST_F(GpuReplay, AChildGraphMayHoldALoopAndAGraphMayLeaveItsAllocation) {
  if (!worker::has_cuda(12090)) GTEST_SKIP() << "such a child graph needs CUDA 12.9";
  Skeleton nested{
      {{{.kind = NodeKind::child, .bodies = 1}},
       {.operation = {.kind = NodeKind::while_node, .bodies = 1, .trips = 3}, .owner = 0},
       {.operation = {NodeKind::kernel}, .owner = 1}}};
  EXPECT_NO_THROW(run_checked(nested));
  Skeleton allocating = chain_of(
      {{.kind = NodeKind::alloc, .bytes = 1 << 20}, {NodeKind::event_wait}, {NodeKind::kernel}});
  allocating.flags = kUploadFlag;
  EXPECT_NO_THROW(run_checked(allocating));
  EXPECT_NO_THROW(run_checked(Skeleton{.is_captured = true}));
  EXPECT_NO_THROW(worker::throw_deferred_error());
}

TEST_F(GpuReplay, AGraphWithALoopOrAnAllocationCanBeUpdatedWhole) {
  const Operation kernel{NodeKind::kernel};
  for (Skeleton skeleton :
       {chain_of({kernel, {.kind = NodeKind::while_node, .bodies = 1, .trips = 3}}),
        chain_of({{.kind = NodeKind::alloc, .bytes = 1 << 20},
                  kernel,
                  {.kind = NodeKind::free, .distance = 2}})}) {
    skeleton.is_updated_whole = true;
    EXPECT_NO_THROW(run_checked(skeleton)) << skeleton.nodes.size();
  }
}

TEST_F(GpuReplay, AMissedNodeTripEdgeOrUpdateIsNoticed) {
  Skeleton skeleton = chain_of({{NodeKind::kernel},
                                {NodeKind::memset},
                                {NodeKind::memcpy},
                                {NodeKind::host},
                                {NodeKind::kernel},
                                {.kind = NodeKind::while_node, .bodies = 1, .trips = 4}});
  skeleton.nodes[0].change = NodeChange::parameters;
  const auto expect_noticed = [&](const std::string& what,
                                  const std::function<void(Skeleton&)>& spoil) {
    EXPECT_THAT(
        [&] { run_checked(skeleton, [&](worker::StandInNodes& nodes) { spoil(nodes.skeleton); }); },
        testing::ThrowsMessage<FailureError>(HasSubstr(what)));
  };
  for (const int node : {1, 2, 3, 4})
    expect_noticed(fmt::format("runs of node {}", node),
                   [&](Skeleton& built) { built.nodes[node].operation = {}; });
  expect_noticed("6 runs of node 6, not 8",
                 [](Skeleton& built) { built.nodes[5].operation.trips = 3; });
  expect_noticed("updated arguments",
                 [](Skeleton& built) { built.nodes[0].change = NodeChange::none; });
  EXPECT_THAT(
      [&] {
        run_checked(skeleton, [](worker::StandInNodes& built) {
          std::swap(built.nodes[0].argument, built.nodes[4].argument);
        });
      },
      testing::ThrowsMessage<FailureError>(HasSubstr("out of dependency order")));
}

TEST_F(GpuReplay, AProgramWithEveryKindOfNodeIsRecordedAndReplayedInEveryState) {
  const std::string file = scratch.path("every.json");
  const std::string program = GRAPHBENCH_TESTS "/every_node_program";
  const Finished recorded = run_program({kGraphbench, "record", "--out=" + file, "--", program});
  ASSERT_EQ(recorded.status, 0) << recorded.err;
  const Recording recording = read_recording(file);
  EXPECT_THAT(recording.omitted, ElementsAre(HasSubstr("host nodes")));
  ASSERT_EQ(recording.graphs.size(), 4);
  const std::vector<std::uint32_t>& durations = recording.graphs[0].durations_ns;
  EXPECT_NEAR(static_cast<double>(durations.at(0)) / durations.at(1), 2.5, 0.3)
      << "the second is in a child graph";
  EXPECT_THAT(recording.skeleton(recording.graphs[1]).runs_per_launch(),
              ElementsAre(1, 1, 5, 5, 15, 5, 5, 0, 5, 1, 1, 1));
  EXPECT_TRUE(recording.graphs[2].is_updated_whole);
  EXPECT_THAT(recording.graphs[3].updated_nodes, ElementsAre(1, 3));
  EXPECT_THAT(recording.graphs[3].switched_nodes, ElementsAre(2));

  const Arguments once = {"--replay=" + file, "--graph=all", "--benchmark_repetitions=1"};
  const Finished traced =
      run(once + Arguments{"--profilers=all", "--benchmark_filter=RoundTrip.*graph:rotation"});
  EXPECT_EQ(traced.status, 0) << traced.out;
  const Finished replayed = run(once);
  ASSERT_EQ(replayed.status, 0) << replayed.out;
  const double in_program_us = recording.graphs[1].measured_ns.at("DeviceTime") / 1000;
  EXPECT_NEAR(rows("Replay/RoundTrip/from:every/graph:2/profiler:none").at(0).at("real_time"),
              in_program_us, 0.2 * in_program_us);
}

TEST_F(GpuReplay, ExplainBlamesHostNodesAndNotHarmlessOnes) {
  std::vector<Operation> operations(40, {.kind = NodeKind::kernel, .argument_bytes = 24});
  operations[10] = operations[20] = operations[30] = {NodeKind::host};
  const Finished finished = run_program({kGraphbench, "explain", saved({chain_of(operations)}),
                                         "--format=json", "--benchmark_filter=RoundTrip"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  const Json findings = Json::parse(finished.out).at("findings");
  ASSERT_EQ(findings.size(), 1) << finished.out;
  EXPECT_THAT(findings[0].at("text").get<std::string>(), HasSubstr("3 host nodes cost"));
}

TEST_F(GpuReplay, AnExportRunsAndItsKernelsTakeTheirTime) {
  Skeleton skeleton = chain_of(std::vector<Operation>(10, {NodeKind::kernel}));
  for (SkeletonNode& node : skeleton.nodes) node.duration_ns = 100'000;
  const TemporaryFolder folder("graphbench-export");
  const std::string repro = folder.path() / "repro";
  ASSERT_EQ(
      run_program({kGraphbench, "export", saved({skeleton}), "--out=" + repro + ".cu"}).status, 0);
  ASSERT_EQ(run_program({GRAPHBENCH_NVCC, "-o", repro, repro + ".cu"}).status, 0);
  const Finished finished = run_program({repro});
  ASSERT_EQ(finished.status, 0) << finished.err;
  const std::string_view name = "\nRoundTrip";
  EXPECT_GT(std::stod(finished.out.substr(finished.out.find(name) + name.size())), 950)
      << finished.out;
}

}  // namespace
}  // namespace graphbench::test
