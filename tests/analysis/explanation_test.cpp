// Removing features from a graph, and what `explain` makes of the times.
#include "analysis/explain/explanation.h"

#include <gmock/gmock.h>

#include "analysis/recording/features.h"
#include "analysis/recording/recording_file.h"
#include "support/strings.h"
#include "tests/harness/recordings.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

double kernel_time_of(const Skeleton& skeleton) {
  const std::vector<double> runs = skeleton.runs_per_launch();
  double total = 0;
  for (std::size_t place = 0; place < runs.size(); ++place)
    total += runs[place] * static_cast<double>(skeleton.nodes[place].duration_ns);
  return total;
}

TEST(Features, RemovingOneLeavesASoundGraphThatLacksItAndDoesTheSameWork) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 60; ++trial) {
    const Skeleton whole = random_skeleton(random);
    for (const Feature* feature : features_of(whole)) {
      const Skeleton rest = without_feature(whole, feature->name, true).value();
      ASSERT_THAT(feature->find(rest), testing::IsEmpty()) << feature->name;
      ASSERT_EQ(kernel_time_of(rest), kernel_time_of(whole)) << feature->name;
      const Recording stored = parse_recording(recording_json(recording_of({rest})));
      ASSERT_EQ(stored.graphs[0].nodes, rest.nodes.size()) << feature->name;
    }
    ASSERT_THAT(features_of(without_feature(whole, kAllFeatures, true).value()),
                testing::IsEmpty());
  }
}

/// By what was removed: the time of the launch call.
using Costs = std::map<std::string, double>;

/// Each process has a speed of its own, and each row some noise.
Runs explain_run(const Costs& costs, std::mt19937& random, int rounds = 10) {
  std::lognormal_distribution<> of_process(0, 0.2);
  std::lognormal_distribution<> of_row(0, 0.06);
  std::vector<double> speeds(rounds);
  for (double& speed : speeds) speed = of_process(random);
  std::vector<Series> series;
  for (const auto& [removed, cost] : costs) {
    std::vector<double> times = speeds;
    for (double& time : times) time *= cost * of_row(random);
    series.push_back(
        of_times(times, fmt::format("Replay/LaunchCall/from:x/graph:1{}{}/profiler:none",
                                    removed.empty() ? "" : "/without:", removed)));
  }
  return our_run(std::move(series));
}

std::vector<std::string> found_in(const Explanation& explanation) {
  std::vector<std::string> features;
  for (const Explanation::Finding& finding : explanation.findings())
    features.push_back(finding.effect->feature);
  return features;
}

class Explaining : public testing::Test {
 protected:
  std::vector<std::string> found(const Costs& costs, int rounds = 10) {
    return found_in(explain_costs(explain_run(costs, random, rounds)));
  }

  std::mt19937 random{3};
};

TEST_F(Explaining, RanksTheCostsAndNamesTheKernelsBesideThem) {
  Recording recording = recording_of({chain_of({{.kind = NodeKind::kernel, .kernel = 1},
                                                {NodeKind::memset},
                                                {.kind = NodeKind::kernel, .argument_bytes = 99},
                                                {NodeKind::memcpy}})});
  recording.kernel_names = {"void gemm\x1b[2J"};
  std::vector<Series> series;
  for (const auto& [removed, cost] : Costs{{"", 55'000},
                                           {"/without:memsets", 4000},
                                           {"/without:copies", 54'900},
                                           {"/without:arguments", 44'000},
                                           {"/without:all", 3000}})
    series.push_back(steady("Replay/LaunchCall/from:x/graph:1" + removed + "/profiler:none", cost));
  const std::string text =
      explanation_text(explain_costs(our_run(series)), {"x", recording, recording.graphs[0]});
  EXPECT_THAT(text,
              testing::AllOf(
                  testing::HasSubstr(
                      "1. 1 memset node costs 51.0 us of the launch call's 55.0 us.\n"
                      "     1 after kernel 1\n     1 before gemm\\x1b[2J\n   Clear the memory"),
                  testing::HasSubstr("2. 1 kernel with over 16 bytes of arguments costs 11.0 us"),
                  testing::Not(testing::HasSubstr("\n3. "))));
}

TEST_F(Explaining, NoiseIsSeldomAFinding) {
  int alarms = 0;
  for (int trial = 0; trial < 300; ++trial)
    alarms +=
        found({{"", 9}, {"memsets", 9}, {"copies", 9}, {"forks", 9}, {"all", 9}, {"nothing", 9}})
                .empty()
            ? 0
            : 1;
  EXPECT_LE(alarms, 3);
}

TEST_F(Explaining, ARowThatIsSlowForBeingFirstIsNoFinding) {
  EXPECT_THAT(found({{"", 20}, {"memsets", 10}, {"nothing", 10}}), testing::IsEmpty());
  EXPECT_THAT(found({{"", 20}, {"memsets", 10}, {"nothing", 20}}), testing::ElementsAre("memsets"));
  EXPECT_THAT(found({{"", 20}, {"memsets", 10}, {"nothing", 20}}, 4), testing::IsEmpty());
}

TEST_F(Explaining, FeaturesThatHideEachOtherAreFoundTogether) {
  EXPECT_THAT(found({{"", 50}, {"memsets", 50}, {"hosts", 50}, {"all", 5}, {"nothing", 50}}),
              testing::ElementsAre("all"));
}

TEST_F(Explaining, ARegressionNeedsAFeatureOnlyIfItGoesWithIt) {
  const Costs before = {{"", 50}, {"memsets", 5}, {"copies", 50}, {"nothing", 50}};
  const auto needed = [&](const Costs& after) {
    const Runs base = explain_run(before, random);
    const Runs next = explain_run(after, random);
    const Explanation explanation = explain_regressions(base, next, compare(base, next, {}));
    EXPECT_TRUE(explanation.rows.at(0).has_regressed);
    return found_in(explanation);
  };
  EXPECT_THAT(needed({{"", 150}, {"memsets", 15}, {"copies", 50}, {"nothing", 150}}),
              testing::ElementsAre("copies"));
  EXPECT_THAT(needed({{"", 150}, {"memsets", 15}, {"copies", 150}, {"nothing", 150}}),
              testing::IsEmpty());
}

TEST_F(Explaining, AFailureNeedsTheFeaturesWithoutWhichItNeverComes) {
  Runs run = explain_run({{"", 9}, {"copies", 9}, {"memsets", 9}}, random);
  for (const int failing : {0, 1}) run.series[failing] = with_failures(run.series[failing], 10);
  EXPECT_THAT(explain_costs(run).rows.at(0).failure_needs, testing::ElementsAre("memsets"));
}

}  // namespace
}  // namespace graphbench::test
