#include "bench/worker/timing/trial.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <thread>

namespace graphbench::worker {
namespace {

class TrialTest : public testing::Test {
 protected:
  protocol::Sender no_runner{-1};
  Phases phases{no_runner};
  Stream no_stream;
  Trial trial{{{"nodes", "12"}}, phases, no_stream, [](TracedWork&) {}};
};

TEST_F(TrialTest, ReportsTheMedianWithoutTheWarmUp) {
  unsigned calls = 0;
  const unsigned counted = trial.measure([&](Stopwatch& watch) {
    ++calls;
    watch.report(calls <= 2 ? 1e9 : 1000.0 + (calls % 5 == 0 ? 5000 : 0));
  });
  EXPECT_EQ(counted, calls);
  EXPECT_EQ(trial.sample().real_ns, 1000);
  EXPECT_EQ(trial.sample().counters.at("max_us"), 6);
  EXPECT_EQ(trial.sample().counters.contains("p99_us"), trial.sample().iterations >= 100);
}

TEST_F(TrialTest, GivesSlowWorkFiveIterationsAndTellsSleepFromCpu) {
  trial.measure([](Stopwatch& watch) {
    watch.time([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
  });
  const protocol::Measured sample = trial.sample();
  EXPECT_EQ(sample.iterations, 5);
  EXPECT_GE(sample.real_ns, 20e6);
  EXPECT_LT(sample.cpu_ns, sample.real_ns);
  EXPECT_FALSE(sample.counters.contains("p99_us"));
}

TEST_F(TrialTest, TimesControlsUnlessAnotherThreadIsBusy) {
  trial.add_controls(true);
  trial.measure([](Stopwatch& watch) { watch.time([] {}); });
  const Counters alone = trial.sample().counters;
  EXPECT_GT(alone.at(kMemoryControlCounter), alone.at(kCallsControlCounter));

  RowControls controls(false);
  controls.time_once();
  std::thread([] {
    while (thread_cpu_now() < 50 * kMillisecond) {
    }
  }).join();
  EXPECT_TRUE(controls.counters({}).empty());
}

TEST_F(TrialTest, DoesNotTimeTheIterationThatFollowsTheMemoryControl) {
  // The control shows itself by its page faults.
  const auto page_faults = [] {
    rusage usage{};
    EXPECT_EQ(getrusage(RUSAGE_THREAD, &usage), 0);
    return usage.ru_minflt;
  };
  auto before = page_faults();
  RowControls(true).time_once();
  const auto of_control = page_faults() - before;
  if (of_control < 100) GTEST_SKIP() << "this kernel counts too few page faults";

  unsigned cold = 0;
  before = page_faults();
  trial.add_controls(true);
  trial.measure([&](Stopwatch& watch) {
    const bool is_cold = page_faults() - before > of_control / 2;
    before = page_faults();
    cold += is_cold ? 1 : 0;
    watch.report(is_cold ? 5e6 : 2e6);
  });
  EXPECT_GE(cold, 5);
  EXPECT_EQ(trial.sample().counters.at("max_us"), 2000);
}

TEST(Controls, AreTakenAtTheSpeedOfTheRowsMedian) {
  // The host is slow for most readings, but the fast slices hold most iterations.
  const Slices slices = {{5, 5, 5, 5}, {5, 5, 5, 5}, {7}, {10, 10}, {10, 10}, {10, 10}};
  const std::vector<double> readings = {10, 10, 10, 20, 20, 20, 20};
  EXPECT_DOUBLE_EQ(control_at_median(slices, readings), 10);

  Slices slower = slices;
  for (std::vector<double>& slice : slower) {
    for (double& time : slice) time *= 1.3;
  }
  EXPECT_DOUBLE_EQ(control_at_median(slower, readings), 10);
  EXPECT_DOUBLE_EQ(control_at_median({{0}}, {10, 10}), 10);
}

TEST_F(TrialTest, ARehearsalIsNoSample) {
  trial.rehearse([](Trial& rehearsal) {
    EXPECT_EQ(rehearsal.number("nodes"), 12);
    rehearsal.measure([](Stopwatch& watch) { watch.report(1); });
  });
  EXPECT_THROW(static_cast<void>(trial.sample()), std::logic_error);
}

TEST_F(TrialTest, AnIterationThatTimesNothingIsAnError) {
  EXPECT_THROW(trial.measure([](Stopwatch&) {}), std::logic_error);
}

}  // namespace
}  // namespace graphbench::worker
