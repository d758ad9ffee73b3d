#include <random>

#include "analysis/compare/shift.h"
#include "analysis/formats/run_reader.h"
#include "analysis/formats/text_file.h"
#include "analysis/statistics/estimates.h"
#include "tests/harness/noise.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

Shift shift_of(const Series& base, const Series& next, const Design& design = {}) {
  return {next.metric, readings_of(base), readings_of(next), design};
}

Json scipy_cases(const char* kind) {
  return Json::parse(read_text_file(GRAPHBENCH_SOURCE "/tests/data/scipy_cases.json")).at(kind);
}

TEST(Statistics, ShiftsAgreeWithSciPy) {
  const Json cases = scipy_cases("shifts");
  ASSERT_EQ(cases.size(), 25);
  for (const Json& recorded : cases) {
    const Shift shift = shift_of(of_times(recorded.at("base")), of_times(recorded.at("new")));
    EXPECT_NEAR(std::exp(shift.estimate() - shift.margin(0.025)),
                recorded.at("interval")[0].get<double>(), 1e-8);
    EXPECT_NEAR(std::exp(shift.estimate() + shift.margin(0.025)),
                recorded.at("interval")[1].get<double>(), 1e-8);
    const double p_value = recorded.at("p");
    EXPECT_NEAR(shift.margin(p_value), shift.estimate(), 1e-6) << recorded;
  }
}

TEST(Statistics, FailureRatesAgreeWithSciPy) {
  const Json cases = scipy_cases("failures");
  ASSERT_EQ(cases.size(), 7);
  for (const Json& recorded : cases) {
    const std::vector<unsigned> counts = recorded.at("counts");
    EXPECT_NEAR(p_fails_more({counts[0], counts[1]}, {counts[2], counts[3]}),
                recorded.at("p").get<double>(), 1e-10)
        << recorded;
  }
}

TEST(Statistics, EqualTimesAreNoShiftAtAnyCounts) {
  const Shift shift = shift_of(of_times(std::vector(7, 0.1)), of_times(std::vector(13, 0.1)));
  EXPECT_EQ(shift.estimate(), 0);
  EXPECT_EQ(shift.is_slower(0, 0.01), Slower::no);
}

TEST(Statistics, NoiseRarelyCrossesTheSequentialBarHoweverOftenItIsWatched) {
  constexpr double kTail = 0.025;
  constexpr int kLooks = 200;
  std::vector<double> sequential(kLooks + 1);
  std::vector<double> fixed(kLooks + 1);
  for (int count = 5; count <= kLooks; ++count) {
    sequential[count] = sequential_critical_value(kTail, count - 1);
    fixed[count] = critical_value(kTail, count - 1);
  }
  const auto crossings = [&](const std::vector<double>& bars) {
    std::mt19937 random(1);
    std::normal_distribution<double> noise;
    int crossed = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      double sum = 0;
      double squares = 0;
      bool has_crossed = false;
      for (int count = 1; count <= kLooks; ++count) {
        const double value = noise(random);
        sum += value;
        squares += value * value;
        has_crossed |= count >= 5 &&
                       sum > bars[count] * std::sqrt((squares * count - sum * sum) / (count - 1));
      }
      crossed += has_crossed ? 1 : 0;
    }
    return crossed / 2000.0;
  };
  EXPECT_THAT(crossings(sequential), AllOf(testing::Gt(kTail / 4), testing::Le(kTail)));
  EXPECT_GT(crossings(fixed), 4 * kTail);
}

TEST(Statistics, NoisyPairsAreRarelyTakenForSlower) {
  constexpr int kTrials = 4000;
  constexpr double kTail = 0.001;
  std::mt19937 random(2);
  std::lognormal_distribution<double> time(7, 0.2);
  const auto side = [&] {
    Series series = named("A");
    for (int pair = 0; pair < 10; ++pair)
      series.samples.push_back({.real_ns = time(random), .counters = {{kPairCounter, pair}}});
    return series;
  };
  int alarms = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Series base = side();
    alarms += shift_of(base, side(), {.is_interleaved = true}).is_slower(0.01, kTail) == Slower::yes
                  ? 1
                  : 0;
  }
  EXPECT_LE(alarms, 3 * kTail * kTrials);
}

TEST(RecordedNoise, RarelyRaisesAnAlarm) {
  const Noise noise("steady.csv");

  const Tally blocks = compare_adjacent_blocks(noise, 10);
  ASSERT_GT(blocks.comparisons, 10);
  EXPECT_EQ(blocks.failed, 0);
  for (const Tally& files : {compare_files(noise, Noise("steady_two_minutes_earlier.csv"), true),
                             compare_files(noise, Noise("steady_other_h200.csv"), false)}) {
    EXPECT_GT(files.comparisons, 2);
    EXPECT_EQ(files.failed, 0);
  }
}

TEST(RepeatedRuns, OfReleaseOneRaiseNoAlarmAndHideNoLargeSlowdown) {
  std::vector<Runs> runs = read_archive(kReleaseOneRepeats);
  const Tally unchanged = compare_repeats(runs).whole;
  EXPECT_EQ(unchanged.comparisons, 72);
  EXPECT_EQ(unchanged.failed, 0);
  EXPECT_LE(unchanged.not_judged_share(), 0.1);
  EXPECT_EQ(judge_repeats_as_histories(runs, runs.size()).whole.failed, 0);

  runs.resize(4);
  const Tally claims = try_detectable_slowdowns(runs);
  EXPECT_GE(claims.failed_share() + claims.not_judged_share(), 0.9);
  EXPECT_EQ(compare_repeats(runs, {is_device_paced, 1.1}).rows.failed_share(), 1);
  EXPECT_GE(compare_repeats(runs, {is_host_bound, 1.5}).rows.failed_share(), 0.9);
  EXPECT_EQ(compare_repeats(runs, {is_host_bound, 1.25}).whole.failed_share(), 1);
}

TEST(RepeatedRuns, OnAHostOfTwoSpeedsRaiseNoAlarm) {
  const std::vector<Runs> runs =
      read_archive(GRAPHBENCH_SOURCE "/results/h200/580.178.04/repeated-two-speeds.tar.xz");
  const Tally unchanged = compare_repeats(runs).whole;
  EXPECT_EQ(unchanged.comparisons, 20);
  EXPECT_EQ(unchanged.failed + unchanged.not_judged, 0);
}

TEST(RepeatedRuns, WhoseHostLoopChangesItsModeRaiseNoAlarm) {
  const std::vector<Runs> runs =
      read_archive(GRAPHBENCH_SOURCE "/results/h200/580.178.04/repeated.tar.xz");
  const CompareOptions unprofiled{.filter = NameFilter("profiler:none")};
  // The last run is mostly in the slow mode, and the first and third mostly in the fast one.
  for (const Runs& base : runs) EXPECT_EQ(compare(base, runs.back(), unprofiled).gate, Gate::pass);
}

TEST(RepeatedRuns, NeverFailAgainstASideOfAnAbOnTheSameGpu) {
  const CompareOptions unprofiled{.filter = NameFilter("profiler:none")};
  Tally tally;
  for (const std::string gpu : {"h100", "h200"}) {
    const std::string folder = GRAPHBENCH_SOURCE "/results/" + gpu + "/580.178.04/";
    const std::vector<Runs> plain_runs = read_archive(folder + "repeated.tar.xz");
    for (const Runs& side : read_archive(folder + "ab-self.tar.xz")) {
      for (const Runs& plain : plain_runs) {
        tally.add(compare(side, plain, unprofiled).gate);
        tally.add(compare(plain, side, unprofiled).gate);
      }
    }
  }
  EXPECT_EQ(tally.comparisons, 40);
  EXPECT_EQ(tally.failed, 0);
}

TEST(RepeatedRuns, NeverFailAFullRunOnTheSameGpuForItsOtherCases) {
  const std::string folder = GRAPHBENCH_SOURCE "/results/h200/580.178.04/";
  const Runs full = read_archive(folder + "full.tar.xz").at(0);
  const std::vector<Runs> plain_runs = read_archive(folder + "repeated-with-full.tar.xz");
  ASSERT_EQ(plain_runs.size(), 4);
  for (const Runs& plain : plain_runs) EXPECT_EQ(compare(plain, full, {}).gate, Gate::pass);
}

TEST(Statistics, TheIntervalOfAMedianUsesTheBinomialRanks) {
  for (const auto& [count, lowest] :
       {std::pair{1, 1}, {5, 1}, {8, 1}, {10, 2}, {20, 6}, {100, 40}}) {
    std::vector<double> values;
    for (int rank = count; rank > 0; --rank) values.push_back(rank);
    EXPECT_EQ(median_interval(values).low, lowest) << count;
    EXPECT_EQ(median_interval(values).high, count + 1 - lowest) << count;
  }
}

}  // namespace
}  // namespace graphbench::test
