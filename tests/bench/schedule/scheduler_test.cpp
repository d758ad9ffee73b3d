// Ordering and cut-offs, on targets that run nothing.
#include "bench/schedule/scheduler.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

namespace graphbench::runner {
namespace {

using protocol::Isolation;
using testing::HasSubstr;

/// Has a row for each letter. `F` is the first start.
class InstantTarget : public Target {
 public:
  /// `start_seconds` gives each process's start-up time, by its number from 0.
  InstantTarget(std::string letters, std::string& order,
                std::function<int(std::size_t)> start_seconds)
      : Target({},
               [](const Command&, const Supervision&) {
                 return std::vector{Transcript{.events = {protocol::Done{}}}};
               }),
        letters_(std::move(letters)),
        order_(order),
        start_seconds_(std::move(start_seconds)) {}

  [[nodiscard]] std::vector<protocol::Row> rows() const override {
    std::vector<protocol::Row> all;
    for (const char letter : letters_)
      all.push_back({.name = {letter},
                     .isolation = letter == 'F' ? Isolation::first_start : Isolation::own_process});
    return all;
  }

  [[nodiscard]] JobResult run(const Job& job, Supervision /*supervision*/) const override {
    const Clocks took{start_seconds_(order_.size()) * kSecond};
    order_ += job.rows.front().name;
    return {.samples = {{job.rows.front().name, phase_sample(took)}},
            .phase_times = {{"cuInit", took}, {"Total", took}}};
  }

 private:
  std::string letters_;
  std::string& order_;
  std::function<int(std::size_t)> start_seconds_;
};

class Scheduling : public testing::Test {
 protected:
  void add(const std::string& letters, const std::function<int(std::size_t)>& start_seconds) {
    auto target = std::make_unique<InstantTarget>(letters, order, start_seconds);
    const std::vector<protocol::Row> rows = target->rows();
    variants.push_back({"", std::move(target), rows, Recorder({}, {})});
  }

  void run_all(std::uint64_t seed) {
    Progress progress(stderr);
    RoundLimit limit(10, 0);
    Scheduler scheduler(variants, {.seed = seed}, limit, progress);
    scheduler.run();
    abort = scheduler.finish(0);
  }

  void run(std::uint64_t seed, const std::function<int(std::size_t)>& start_seconds,
           const std::string& letters = "abcd") {
    order.clear();
    variants.clear();
    add("F" + letters, start_seconds);
    run_all(seed);
  }

  [[nodiscard]] const graphbench::Run& result(std::size_t variant = 0) const {
    return variants.at(variant).recorder.run();
  }

  std::string order;
  std::vector<Variant> variants;
  std::optional<Abort> abort;
};

int quick(std::size_t /*process*/) {
  return 1;
}

TEST_F(Scheduling, EachRoundRunsEveryJobOnceInAnOrderFixedByTheSeed) {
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

TEST_F(Scheduling, EightySecondStartsAreReportedInFullAndEndTheRunAfterOneRound) {
  run(1, [](std::size_t) { return 80; });
  EXPECT_EQ(order.size(), 5);
  EXPECT_EQ(result().series.back().real_times(), std::vector{80e9});
  EXPECT_EQ(result().fact(kCompleteKey), "false");
  EXPECT_THAT(result().fact(kIncompleteReasonKey), HasSubstr("5 starts took over 10 s"));
  EXPECT_EQ(result().fact(kNotesKey), "a start took 80.0 s, most of it in cuInit");
}

TEST_F(Scheduling, OneSlowStartCutsNothing) {
  run(1, [](std::size_t process) { return process == 0 ? 80 : 1; });
  EXPECT_EQ(order.size(), 41);
  EXPECT_EQ(result().fact(kCompleteKey), "true");
}

TEST_F(Scheduling, ALongRoundOfSlowStartsEndsAfterTenMinutes) {
  run(
      1, [](std::size_t) { return 80; }, "abcdefghijklmnopqrstuvwxyz");
  EXPECT_EQ(order.size(), 8);
  EXPECT_THAT(result().fact(kIncompleteReasonKey), HasSubstr("took 640 s"));
}

TEST_F(Scheduling, GivingUpOnOneVariantLeavesTheOthersTheirRounds) {
  add("ab", quick);
  add("xy", [](std::size_t) { return 80; });
  add("cd", quick);
  run_all(1);
  EXPECT_FALSE(abort);
  EXPECT_EQ(result(1).count(Outcome::measured), 2);
  EXPECT_FALSE(result(1).is_complete());
  for (const std::size_t healthy : {0, 2}) {
    EXPECT_EQ(result(healthy).count(Outcome::measured), 20);
    EXPECT_TRUE(result(healthy).is_complete());
  }
}

TEST_F(Scheduling, AnErrorOfOurOwnEndsTheRunWithItsCauseAndItsSamples) {
  run(1, [](std::size_t process) {
    return process < 6 ? 1 : check_system(fcntl(-1, F_GETFD), "fcntl");
  });
  EXPECT_EQ(abort.value().kind, Abort::Kind::error);
  EXPECT_EQ(result().count(Outcome::measured), 6);
  EXPECT_EQ(result().fact(kIncompleteReasonKey), "fcntl: Bad file descriptor");
}

TEST(Jobs, RowsShareAProcessOnlyWithinOneStateAndIsolation) {
  const std::vector<Job> jobs = make_jobs({{"1", "none", true, {}, Isolation::shared},
                                           {"2", "other", true, {}, Isolation::shared},
                                           {"3", "none", true, {}, Isolation::own_process},
                                           {"4", "none", true, {}, Isolation::own_process},
                                           {"5", "none", true, {}, Isolation::shared}});
  ASSERT_EQ(jobs.size(), 4);
  ASSERT_EQ(jobs.front().rows.size(), 2);
  EXPECT_EQ(jobs.front().rows.back().name, "5");
}

}  // namespace
}  // namespace graphbench::runner
