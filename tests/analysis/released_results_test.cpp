// Results that a release has written must open, whole, in every later one.
#include "analysis/formats/run_reader.h"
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
