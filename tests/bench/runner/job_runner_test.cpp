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

TEST(JobRunner, CopiesShareAMeetingPlaceAndTheFirstToFailCounts) {
  const Job job{.rows = {{.name = "A", .copies = 2, .copies_meet = true}}};
  std::string meeting;
  const Executor execute = [&](Command command, const Supervision& /*supervision*/) {
    meeting = protocol::take_request(command.arguments).meeting;
    EXPECT_TRUE(std::filesystem::is_empty(meeting));
    return std::vector<Transcript>{{.pid = 1, .ending = {.code = 1, .at = {9}}},
                                   {.pid = 2, .ending = {.code = 1, .at = {5}}}};
  };
  EXPECT_EQ(run_worker(job, {}, {}, execute).pid, 2);
  EXPECT_FALSE(std::filesystem::exists(meeting));
}

TEST(JobRunner, NeverShowsAGpuThatTheUserHid) {
  EXPECT_EQ(visible_devices({}, {0, 1}), "0,1");
  EXPECT_EQ(visible_devices({{"CUDA_VISIBLE_DEVICES", "GPU-a,7"}}, {1, 2}), "7");
  EXPECT_EQ(visible_devices({{"CUDA_VISIBLE_DEVICES", ""}}, {0}), "");
}

}  // namespace
}  // namespace graphbench::runner
