#include "bench/runner/job_runner.h"

#include <gtest/gtest.h>

namespace graphbench::runner {
namespace {

TEST(JobRunner, ARowsEnvironmentWinsAndTheLastCopyToBeReadyCounts) {
  const Job job{.rows = {{.name = "A", .environment = {{"X", "row"}}, .copies = 3}}};
  const Executor execute = [](const Command& command, const Supervision& supervision) {
    EXPECT_EQ(command.environment.at("X"), "row");
    EXPECT_EQ(command.environment.at("Y"), "user");
    EXPECT_EQ(supervision.copies, 3);
    std::vector<Transcript> copies;
    for (const int ready : {20, 30, 10}) {
      copies.push_back(
          {.pid = ready, .events = {protocol::Milestone{"Total", {ready}}, protocol::Done{}}});
    }
    return copies;
  };
  EXPECT_EQ(run_worker(job, {.environment = {{"X", "user"}, {"Y", "user"}}}, {}, execute).pid, 30);
}

TEST(JobRunner, NeverShowsAGpuThatTheUserHid) {
  EXPECT_EQ(visible_devices({}, {0, 1}), "0,1");
  EXPECT_EQ(visible_devices({{"CUDA_VISIBLE_DEVICES", "GPU-a,7"}}, {1, 2}), "7");
  EXPECT_EQ(visible_devices({{"CUDA_VISIBLE_DEVICES", ""}}, {0}), "");
}

}  // namespace
}  // namespace graphbench::runner
