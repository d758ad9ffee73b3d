#include "analysis/compare/looks.h"
#include "analysis/formats/text_file.h"
#include "analysis/statistics/estimates.h"
#include "tests/harness/noise.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

Json scipy_cases(const char* kind) {
  return Json::parse(read_text_file(GRAPHBENCH_SOURCE "/tests/data/scipy_cases.json")).at(kind);
}

TEST(Statistics, ShiftsAgreeWithSciPy) {
  const Json cases = scipy_cases("shifts");
  ASSERT_EQ(cases.size(), 25);
  for (const Json& recorded : cases) {
    const Shift shift = estimate_shift(recorded.at("base"), recorded.at("new"));
    const double margin = shift.standard_error * critical_value(0.025, shift.degrees_of_freedom);
    EXPECT_NEAR(shift.p_slower() / recorded.at("p").get<double>(), 1, 1e-8) << recorded;
    EXPECT_NEAR(std::exp(shift.estimate - margin), recorded.at("interval")[0].get<double>(), 1e-8);
    EXPECT_NEAR(std::exp(shift.estimate + margin), recorded.at("interval")[1].get<double>(), 1e-8);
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
  const Shift shift = estimate_shift(std::vector(7, 0.1), std::vector(13, 0.1));
  EXPECT_EQ(shift.estimate, 0);
  EXPECT_EQ(shift.p_slower(), 0.5);
}

TEST(Statistics, HolmStepsDownAndKeepsTheOrder) {
  EXPECT_THAT(holm_adjusted({0.04, 0.01, 0.03, 0.9}),
              testing::Pointwise(testing::DoubleEq(), {0.09, 0.04, 0.09, 0.9}));
}

TEST(Statistics, TheLooksShareOneBudget) {
  double spent = 0;
  for (int look = 0; look < kMostLooks; ++look)
    spent += 1 / look_penalty(10, rounds_by_look(10, look));
  EXPECT_EQ(spent, 1);
  EXPECT_EQ(look_penalty(10, 11), look_penalty(10, 20));
  EXPECT_EQ(look_penalty(0, 80), 1);
}

TEST(RecordedNoise, RarelyRaisesAnAlarm) {
  const Noise noise("steady.csv");
  EXPECT_LE(alarm_rate(noise, {}), 0.01);
  const Tally blocks = compare_adjacent_blocks(noise, 10);
  ASSERT_GT(blocks.comparisons, 10);
  EXPECT_LE(blocks.failed, 0.02 * blocks.comparisons);
  for (const Tally& files : {compare_files(noise, Noise("steady_two_minutes_earlier.csv"), true),
                             compare_files(noise, Noise("steady_other_h200.csv"), false)}) {
    EXPECT_GT(files.comparisons, 2);
    EXPECT_EQ(files.failed, 0);
  }
}

TEST(RecordedNoise, DoesNotHideASlowdown) {
  const Noise noise("steady.csv");
  EXPECT_GE(alarm_rate(noise, {.samples = 10, .slowdown = 1.2, .count = 500}), 0.9);
  EXPECT_GE(alarm_rate(noise, {.samples = 20, .slowdown = 1.1, .count = 500}), 0.9);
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
