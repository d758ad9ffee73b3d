// What a row declares, and not what its name suggests, decides how it is shown and judged.
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class DeclaredMetric : public RunTest {
 protected:
  Finished measure(const std::string& script = "") {
    return run({kUseScriptedWorker, "--benchmark_filter=Mine|Create", "--benchmark_repetitions=6"},
               "catalogue=return:1;" + script);
  }

  int status_after(const std::string& script) {
    EXPECT_EQ(measure().status, 0);
    const std::string base = scratch.write("base.json", scratch.read("results.json"));
    EXPECT_EQ(measure(script).status, 0);
    return run_program({kGraphbench, "compare", base, scratch.path("results.json")}).status;
  }
};

TEST_F(DeclaredMetric, TravelsFromTheCatalogueIntoTheJsonAndTheSummary) {
  const Finished finished = measure();
  EXPECT_THAT(finished.out, AllOf(testing::ContainsRegex("Mine/CopyBytes +10\\.[0-9] us"),
                                  testing::ContainsRegex("Mine/Footprint +10\\.[0-9] kB")));
  EXPECT_EQ(
      rows("Mine/Footprint/profiler:none").at(5).at("graphbench_metric"),
      Json::parse(R"({"unit": "bytes", "threshold": 0.05, "gating": "threshold", "pace": "memory",
              "stage": "steady", "profiler": "none", "case": "Mine/Footprint", "axes": {}})"));
  EXPECT_FALSE(rows("Mine/CopyBytes/profiler:none").at(0).contains("graphbench_unit"));
}

TEST_F(DeclaredMetric, SetsTheThreshold) {
  EXPECT_EQ(status_after("Mine/Loose=return:130"), 0);
  EXPECT_EQ(status_after("Mine/Loose=return:170"), 1);
  EXPECT_EQ(status_after("Mine/CopyBytes=return:130"), 1);
}

TEST_F(DeclaredMetric, SetsTheGating) {
  EXPECT_EQ(status_after("none=return:5000"), 1);  // the place of Lifecycle/Create
}

}  // namespace
}  // namespace graphbench::test
