// Results that a release has written must open, whole, in every later one.
#include "analysis/formats/run_reader.h"
#include "analysis/formats/run_writers.h"
#include "analysis/formats/text_file.h"
#include "tests/harness/results.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

TEST(ReferenceResults, OpenWithEverySample) {
  int files = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(GRAPHBENCH_SOURCE "/results")) {
    if (entry.path().extension() != ".json") continue;
    ++files;
    const Runs run = read_run_file(entry.path());
    const Json json = Json::parse(read_text_file(entry.path()));
    const auto samples = std::ranges::count_if(
        json.at("benchmarks"), [](const Json& row) { return row.at("run_type") == "iteration"; });
    EXPECT_EQ(
        run.count(Outcome::measured) + run.count(Outcome::failed) + run.count(Outcome::skipped),
        samples)
        << entry.path();
    EXPECT_TRUE(run.is_ours() && run.is_complete()) << entry.path();
  }
  EXPECT_GT(files, 0);
}

TEST(ReleaseOne, EveryFieldOfItsResultsSurvivesReadingAndWriting) {
  const std::string path = GRAPHBENCH_SOURCE "/tests/data/release1/results.json";
  const Json stored = Json::parse(read_text_file(path));
  const Runs run = read_run_file(path);
  const Json written = Json::parse(JsonWriter({}).write(run));
  ASSERT_EQ(written.at("benchmarks").size(), stored.at("benchmarks").size());
  ASSERT_GT(stored.at("benchmarks").size(), 30);
  for (std::size_t i = 0; i < stored.at("benchmarks").size(); ++i) {
    for (const auto& [key, value] : stored.at("benchmarks").at(i).items()) {
      const Json& again = written.at("benchmarks").at(i).at(key);
      if (value.is_number_float()) {
        EXPECT_NEAR(again.get<double>(), value.get<double>(), 1e-9 * value.get<double>()) << key;
      } else {
        EXPECT_EQ(again, value) << key;
      }
    }
  }
  EXPECT_EQ(written.at("graphbench_answers"), stored.at("graphbench_answers"));
  for (const auto& [key, value] : stored.at("context").items())
    EXPECT_TRUE(!value.is_string() || value == run.fact(key)) << key;
}

TEST(ReleaseOne, ItsRowsAreJudgedAsTheyWere) {
  const Runs run = read_run_file(GRAPHBENCH_SOURCE "/tests/data/release1/results.json");
  const Comparison itself = compare(run, run, {});
  const auto metric = [&](const std::string& name) { return row_named(itself, name).metric; };
  EXPECT_EQ(metric("Init/FirstStart/profiler:none").gating, Gating::stalls);
  EXPECT_EQ(metric("Init/cuInit/profiler:none").threshold, 0.10);
  EXPECT_EQ(metric("Graph/HostBytes/shape:chain/nodes:100/profiler:none").unit, Unit::bytes);
  const std::string round_trip = "Graph/RoundTrip/shape:chain/nodes:100/profiler:";
  EXPECT_EQ(metric(round_trip + "none").pace, Pace::device);
  EXPECT_EQ(metric(round_trip + "cupti-finalized").pace, Pace::host);
  EXPECT_EQ(metric(round_trip + "ncu").gating, Gating::none);
}

TEST(ReferenceResults, TheRecordedCuptiFaultIsFlagged) {
  const std::string pair = GRAPHBENCH_SOURCE "/results/h200/580.178.04/late-attach-cupti-";
  const Comparison result =
      compare(read_run_file(pair + "12.9.json"), read_run_file(pair + "12.2.json"), {});
  EXPECT_EQ(result.gate, Gate::fail);
  EXPECT_THAT(row_named(result, "Lifecycle/LateAttach/profiler:cupti-late").judgement.reason,
              HasSubstr("(700)"));
}

}  // namespace
}  // namespace graphbench::test
