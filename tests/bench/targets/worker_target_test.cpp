#include "bench/targets/worker_target.h"

#include <gtest/gtest.h>

namespace graphbench::runner {
namespace {

TEST(WorkerTargets, ARowsEnvironmentWinsAndTheLastCopyToBeReadyCounts) {
  const Job job{
      .rows = {{.name = "A", .phase = "Total", .environment = {{"X", "row"}}, .copies = 3}}};
  const Executor execute = [](const Command& command, const Supervision& supervision) {
    EXPECT_EQ(command.environment.at("X"), "row");
    EXPECT_EQ(command.environment.at("Y"), "user");
    EXPECT_EQ(supervision.copies, 3);
    std::vector<Transcript> copies;
    for (const int ready : {20, 30, 10}) {
      copies.push_back({.events = {protocol::Hello{1, ready}, protocol::Milestone{"Total", {ready}},
                                   protocol::Done{}}});
    }
    return copies;
  };
  EXPECT_EQ(WorkerTarget({.environment = {{"X", "user"}, {"Y", "user"}}}, execute).run(job, {}).pid,
            30);
}

TEST(WorkerTargets, CopiesShareABarrierAndTheFirstToFailCounts) {
  const Job job{.rows = {{.name = "A", .copies = 2, .copies_meet = true}}};
  std::string folder;
  const Executor execute = [&](Command command, const Supervision& /*supervision*/) {
    folder = protocol::take_request(command.arguments).barrier_folder;
    EXPECT_TRUE(std::filesystem::is_empty(folder));
    return std::vector<Transcript>{{.ending = Failure{.detail = "later"}, .ended = {9}},
                                   {.ending = Failure{.detail = "first"}, .ended = {5}}};
  };
  EXPECT_EQ(WorkerTarget({}, execute).run(job, {}).samples.at("A").message,
            "failed in phase Process: first");
  EXPECT_FALSE(std::filesystem::exists(folder));
}

TEST(WorkerTargets, NeverShowsAGpuThatTheUserHid) {
  EXPECT_EQ(visible_devices({}, {0, 1}), "0,1");
  EXPECT_EQ(visible_devices({{"CUDA_VISIBLE_DEVICES", "GPU-a,7"}}, {1, 2}), "7");
  EXPECT_EQ(visible_devices({{"CUDA_VISIBLE_DEVICES", ""}}, {0}), "");
}

}  // namespace
}  // namespace graphbench::runner
