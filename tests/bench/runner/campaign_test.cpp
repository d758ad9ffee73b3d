// Ordering and cut-offs, on an executor that runs nothing.
#include "bench/runner/campaign.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace graphbench::runner {
namespace {

using protocol::Isolation;
using testing::HasSubstr;

class CampaignTest : public testing::Test {
 protected:
  /// `start_seconds` gives each process's start-up time, by its number from 0.
  void run(std::uint64_t seed, const std::function<int(std::size_t)>& start_seconds,
           const std::string& states = "abcd") {
    std::vector<protocol::Row> rows = {{"First", "F", true, {}, Isolation::first_start, "Total"}};
    for (const char state : states) {
      rows.push_back({{state}, {state}, true, {}, Isolation::cold_start, "Total"});
    }
    graphbench::Run empty;
    for (const protocol::Row& row : rows) empty.series.push_back({row.name});
    order.clear();
    sides.clear();
    sides.push_back({"", {.worker = "worker"}, rows, Recorder(empty, {})});

    const auto transcript_of = [&](Command command) -> Transcript {
      if (command.arguments.front() != "worker") return {.events = {protocol::Done{}}};
      const Clocks took{start_seconds(order.size()) * kSecond};
      order += protocol::take_request(command.arguments).state;
      return {.events = {protocol::Span{"cuInit", took}, protocol::Milestone{"Total", took},
                         protocol::Done{}}};
    };
    const Executor execute = [&](const Command& command, const Supervision&) {
      return std::vector{transcript_of(command)};
    };
    Progress progress(stderr);
    Campaign campaign(sides, {.seed = seed}, execute, progress);
    campaign.run_scheduled_rounds();
    campaign.finish();
  }

  [[nodiscard]] const graphbench::Run& result() const { return sides.front().recorder.run(); }

  std::string order;
  std::vector<Side> sides;
};

int quick(std::size_t /*process*/) {
  return 1;
}

TEST_F(CampaignTest, EachRoundRunsEveryVariantOnceInAnOrderFixedByTheSeed) {
  run(1, quick);
  const std::string first_order = order;
  ASSERT_EQ(order.size(), 41);
  EXPECT_EQ(order.front(), 'F');
  std::set<std::string> distinct;
  for (std::size_t at = 1; at < order.size(); at += 4) {
    EXPECT_TRUE(std::ranges::is_permutation(order.substr(at, 4), std::string("abcd")));
    distinct.insert(order.substr(at, 4));
  }
  EXPECT_GT(distinct.size(), 4);
  run(1, quick);
  EXPECT_EQ(order, first_order);
  run(2, quick);
  EXPECT_NE(order, first_order);
}

TEST_F(CampaignTest, EightySecondStartsAreReportedInFullAndEndTheRunAfterOneRound) {
  run(1, [](std::size_t) { return 80; });
  EXPECT_EQ(order.size(), 5);
  EXPECT_EQ(result().series.back().real_times(), std::vector{80e9});
  EXPECT_EQ(result().fact(kCompleteKey), "false");
  EXPECT_THAT(result().fact(kIncompleteReasonKey), HasSubstr("5 starts took over 10 s"));
  EXPECT_EQ(result().fact(kNotesKey), "a start took 80.0 s, most of it in cuInit");
}

TEST_F(CampaignTest, OneSlowStartCutsNothing) {
  run(1, [](std::size_t process) { return process == 0 ? 80 : 1; });
  EXPECT_EQ(order.size(), 41);
  EXPECT_EQ(result().fact(kCompleteKey), "true");
}

TEST_F(CampaignTest, ALongRoundOfSlowStartsEndsAfterTenMinutes) {
  run(
      1, [](std::size_t) { return 80; }, "abcdefghijklmnopqrstuvwxyz");
  EXPECT_EQ(order.size(), 8);
  EXPECT_THAT(result().fact(kIncompleteReasonKey), HasSubstr("took 640 s"));
}

TEST(Plan, RowsShareAProcessOnlyWithinOneStateAndIsolation) {
  const std::vector<Job> jobs = make_jobs({{"1", "none", true, {}, Isolation::shared},
                                           {"2", "other", true, {}, Isolation::shared},
                                           {"3", "none", true, {}, Isolation::own_process},
                                           {"4", "none", true, {}, Isolation::own_process},
                                           {"5", "none", true, {}, Isolation::shared}},
                                          0);
  ASSERT_EQ(jobs.size(), 4);
  EXPECT_THAT(jobs.front().request().rows, testing::ElementsAre("1", "5"));
}

}  // namespace
}  // namespace graphbench::runner
