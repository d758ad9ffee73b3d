#include <csignal>

#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class Ci : public RunTest {
 protected:
  [[nodiscard]] Arguments ci_command(const char* action, const Arguments& options = {},
                                     const char* flag = "--device=0") const {
    Arguments arguments =
        Arguments{GRAPHBENCH_SOURCE "/analysis/ci/graphbench-ci", action,
                  "--baselines=" + scratch.path("base lines"), "--out=" + scratch.path("out")} +
        options;
    if (arguments[1] != "check") return arguments;
    return arguments + Arguments{"--", kUseScriptedWorker, "--profilers=none",
                                 "--benchmark_repetitions=5", flag};
  }

  [[nodiscard]] Environment ci_variables(const std::string& script) const {
    Environment environment = variables(script);
    environment.insert(
        {{"GRAPHBENCH", kGraphbench}, {"GITHUB_STEP_SUMMARY", scratch.path("step.md")}});
    return environment;
  }

  int ci(const char* action, const std::string& script = "", const Arguments& options = {},
         const char* flag = "--device=0") {
    last = run_program(ci_command(action, options, flag), ci_variables(script));
    return last.status;
  }

  [[nodiscard]] std::set<std::string> baselines() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(scratch.path("base lines")))
      names.insert(entry.path().filename());
    return names;
  }

  Finished last;
};

TEST_F(Ci, GatesOnTheBaselineOfThisGpu) {
  EXPECT_EQ(ci("accept"), 2);
  EXPECT_EQ(ci("check"), 3);
  EXPECT_THAT(scratch.read("out/junit.xml"), HasSubstr("no baseline"));
  ASSERT_EQ(ci("accept"), 0);
  EXPECT_EQ(ci("check"), 0);
  EXPECT_EQ(ci("check", "", {}, "--device=1"), 3);

  EXPECT_EQ(ci("check", "Graph/B=return:150"), 1);
  EXPECT_THAT(scratch.read("out/summary.md"), HasSubstr("FAIL"));
  EXPECT_THAT(scratch.read("step.md"), HasSubstr("Graph/B"));
  EXPECT_THAT(scratch.read("out/junit.xml"), testing::ContainsRegex("<failure [^>]*>regressed: "));
  EXPECT_THAT(scratch.read("out/report.html"), HasSubstr("regressed"));
  ASSERT_EQ(ci("accept"), 0);
  EXPECT_EQ(ci("check", "Graph/B=return:150"), 0);
}

TEST_F(Ci, AcceptsNoBadRunAndLeavesNoStaleVerdict) {
  EXPECT_EQ(ci("check", "Graph/A=segv"), 1);
  EXPECT_EQ(ci("accept"), 2);
  EXPECT_EQ(ci("accept", "", {"--force"}), 0);
  EXPECT_EQ(ci("check", "Graph/A=segv"), 0);
  EXPECT_EQ(ci("check", "", {"--policy=absent.json"}), 2);
  EXPECT_EQ(ci("check", "start=return:100"), 4);
  EXPECT_THAT(scratch.read("out/summary.md"), HasSubstr("status 4"));
  EXPECT_EQ(ci("accept", "", {"--force"}), 2);
}

TEST_F(Ci, AcceptReadsTheRunAndNotItsLayout) {
  ASSERT_EQ(ci("check", "Graph/A=segv"), 1);
  scratch.write("out/run.json", Json::parse(scratch.read("out/run.json")).dump(4));
  EXPECT_EQ(ci("accept"), 2);
  EXPECT_THAT(last.err, HasSubstr("has failures"));

  ASSERT_EQ(ci("check"), 3);
  const std::string whole = scratch.read("out/run.json");
  scratch.write("out/run.json", whole.substr(0, whole.size() - 200));
  EXPECT_EQ(ci("accept"), 2);
  EXPECT_THAT(last.err, HasSubstr("cut off"));
  scratch.write("out/run.json", Json::parse(whole).dump());
  EXPECT_EQ(ci("accept"), 0);
}

TEST_F(Ci, ABaselineMayHaveSeveralRuns) {
  for (const char* script : {"Graph/B=return:100", "Graph/B=return:130", "Graph/B=return:115"}) {
    ci("check", script, {"--budget=0"});
    ASSERT_EQ(ci("accept", "", {"--add"}), 0);
  }
  EXPECT_THAT(last.out, HasSubstr("has 3 runs"));
  EXPECT_EQ(ci("accept", "", {"--add"}), 2);
  EXPECT_EQ(ci("check", "Graph/B=return:128", {"--budget=0"}), 0);
  ASSERT_EQ(ci("accept"), 0);
  EXPECT_EQ(baselines().size(), 1);
}

TEST_F(Ci, EachWorkloadHasItsOwnBaseline) {
  for (const char* filter : {"--benchmark_filter=Graph/A", "--benchmark_filter=Graph/B"}) {
    EXPECT_EQ(ci("check", "", {}, filter), 3);
    ASSERT_EQ(ci("accept"), 0);
  }
  EXPECT_EQ(ci("check", "Graph/A=return:150", {}, "--benchmark_filter=Graph/A"), 1);
  EXPECT_EQ(ci("check", "", {"--workload=mine"}), 3);
  EXPECT_THAT(last.err, HasSubstr("the workload mine, only for standard-"));
  ASSERT_EQ(ci("accept"), 0);
  EXPECT_EQ(ci("check", "", {"--workload=mine"}, "--benchmark_filter=."), 0);
  EXPECT_THAT(baselines(), AllOf(testing::SizeIs(3), Contains("GPU-0@mine.json")));
}

TEST_F(Ci, FindsABaselineOfAnEarlierReleaseAndReplacesItOnlyForItsWorkload) {
  for (const char* name : {"base lines/GPU-0.json", "base lines/GPU-0.2.json"}) {
    ci("check");
    Json earlier = Json::parse(scratch.read("out/run.json"));
    for (const char* key : {"graphbench_workload", "graphbench_graphs"})
      earlier["context"].erase(key);
    scratch.write(name, earlier.dump());
  }
  EXPECT_EQ(ci("check", "", {}, "--benchmark_filter=Graph/A"), 3);
  ASSERT_EQ(ci("accept"), 0);
  EXPECT_EQ(baselines().size(), 3);
  EXPECT_EQ(ci("check", "Graph/B=return:150"), 1);
  ASSERT_EQ(ci("accept"), 0);
  EXPECT_THAT(baselines(), AllOf(testing::SizeIs(2), testing::Each(HasSubstr("@"))));
}

TEST_F(Ci, ACheckThatEndedBadlyOrHadTooFewRoundsReplacesNoBaseline) {
  for (int each = 0; each < 3; ++each) {
    ci("check", "", {"--budget=0"});
    ASSERT_EQ(ci("accept", "", {"--add"}), 0);
  }
  const std::set<std::string> good = baselines();
  ci("check", "", {"--budget=0"}, "--benchmark_repetitions=1");
  EXPECT_EQ(ci("accept", "", {"--force"}), 2);
  EXPECT_THAT(last.err, HasSubstr("has 1 round"));

  std::filesystem::remove(scratch.path("step.md"));
  std::filesystem::create_directory(scratch.path("step.md"));
  ASSERT_EQ(ci("check"), 2);
  EXPECT_EQ(ci("accept", "", {"--force"}), 2);
  EXPECT_THAT(last.err, HasSubstr("ended with status 2"));
  EXPECT_EQ(baselines(), good);
}

TEST_F(Ci, GivesExtraRoundsToTheProcessOfAnUnsettledRow) {
  ci("check");
  ASSERT_EQ(ci("accept"), 0);
  scratch.write("arrivals", "");
  EXPECT_EQ(ci("check", "Graph/B=return:120@1", {"--strict"}), 0);
  EXPECT_GT(arrivals("Graph/B").size(), 5);
  EXPECT_EQ(arrivals("Graph/A").size(), arrivals("Graph/B").size());
}

TEST_F(Ci, MeasuresAFailingRowAgainBeforeItFails) {
  ci("check");
  ASSERT_EQ(ci("accept"), 0);
  std::string slow_at_first;
  for (const char round : std::string("12345"))
    slow_at_first += std::string("Graph/B=return:125@") + round + ";";
  for (const auto& [budget, status] : {std::pair{"--budget=0", 1}, {"--budget=60", 0}}) {
    scratch.write("arrivals", "");
    EXPECT_EQ(ci("check", slow_at_first, {budget}), status) << last.out;
  }
  EXPECT_THAT(last.out, HasSubstr("but not in the last"));
}

TEST_F(Ci, OneCheckAtATimeHasTheFolderAndASignalEndsItsWorkers) {
  Program first(ci_command("check"), ci_variables("Graph/B=hang"));
  ASSERT_TRUE(eventually([&] { return !arrivals("Graph/B").empty(); }));
  EXPECT_EQ(ci("check"), 2);
  EXPECT_THAT(last.err, HasSubstr("another check is using"));
  EXPECT_EQ(ci("accept"), 2);
  const Finished plain = run_program(
      {kGraphbench, kUseScriptedWorker, "--benchmark_out=" + scratch.path("out/run.json")});
  EXPECT_EQ(plain.status, 2);
  EXPECT_THAT(plain.err, HasSubstr("another graphbench is using"));

  ASSERT_EQ(kill(first.pid(), SIGTERM), 0);
  EXPECT_EQ(first.wait().status, 128 + SIGTERM);
  EXPECT_FALSE(is_alive(arrivals("Graph/B").front()));
  EXPECT_EQ(ci("check"), 3);
}

TEST_F(Ci, AFileThatCannotBeWrittenIsNoRegression) {
  ci("check");
  ASSERT_EQ(ci("accept"), 0);
  std::filesystem::remove(scratch.path("step.md"));
  std::filesystem::create_directory(scratch.path("step.md"));
  EXPECT_EQ(ci("check"), 2);
  EXPECT_THAT(last.err, HasSubstr("GITHUB_STEP_SUMMARY"));
  EXPECT_EQ(ci("check", "", {"--out=/dev/null/out"}), 2);
}

}  // namespace
}  // namespace graphbench::test
