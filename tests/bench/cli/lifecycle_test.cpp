// The lifecycle suite's rounds, limits and report, on the scripted worker.
#include <fstream>

#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

const std::string kControl = "Lifecycle/LateAttach/profiler:none";
const std::string kProfiled = "Lifecycle/LateAttach/profiler:cupti-late";

class Lifecycle : public RunTest {
 protected:
  [[nodiscard]] Arguments suite() const {
    return {kGraphbench, kUseScriptedWorker, "--suite=lifecycle",
            "--benchmark_out=" + scratch.path("results.json")};
  }
  [[nodiscard]] Finished run_suite(const std::string& script, const Arguments& more = {}) const {
    return run_program(suite() + more, variables(script));
  }
};

TEST_F(Lifecycle, RunsOnlyOnRequestAndNeverCallsACleanResultSafe) {
  EXPECT_THAT(
      run({kUseScriptedWorker, "--suite=full", "--profilers=all", "--benchmark_list_tests"}).out,
      AllOf(HasSubstr("Graph/A"), Not(HasSubstr("Lifecycle"))));
  const Finished finished = run_suite("");
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(outcomes(kControl) + outcomes(kProfiled), "..........");
  EXPECT_THAT(finished.out, AllOf(HasSubstr("0 of 5 failed (0-53%)"), Not(HasSubstr("safe"))));
  EXPECT_THAT(finished.out, testing::EndsWith("in at least 5 trials each. A rare failure needs "
                                              "--soak to show.\n"));
}

TEST_F(Lifecycle, FailuresAreCountedByPhaseAndCause) {
  const Finished finished = run_suite("cupti-late=segv@1;cupti-late=segv@2;cupti-late=return:6@4");
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(outcomes(kControl) + outcomes(kProfiled), ".....FF.F.");
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("3 of 5 FAILED (14-95%)"), HasSubstr("2 in phase Measure: SIGSEGV"),
                    HasSubstr("1 in phase Measure: CUDA error 700"), HasSubstr("workaround: ")));
  EXPECT_THAT(finished.out, testing::ContainsRegex("Lifecycle: 1 of . cases failed here: .*\n$"));
  const Json rate = results().at("graphbench_answers").at("failure_rates").at(1);
  EXPECT_EQ(rate.at("failed"), 3);
  EXPECT_NEAR(rate.at("interval").at(0), 0.1466, 1e-4);
}

TEST_F(Lifecycle, ACrashAtExitIsAFailedTrial) {
  EXPECT_EQ(run_suite("exit=abort@2", {"--profilers=cupti-late"}).status, 1);
  EXPECT_EQ(outcomes(kProfiled), ".F...");
}

TEST_F(Lifecycle, ThePrintedCommandReproducesTheFailure) {
  const std::string out = run_program(suite() + Arguments{"--env=FAKE_SCRIPT=cupti-late=segv",
                                                          "--env=X=it's $(false) *"})
                              .out;
  const std::string mark = "reproduce: graphbench ";
  const std::size_t begin = out.find(mark) + mark.size();
  const std::string flags = out.substr(begin, out.find('\n', begin) - begin);
  const Finished again = run_program({"/bin/sh", "-c", R"("$0" --benchmark_out="$1" )" + flags,
                                      kGraphbench, scratch.path("results.json")});
  EXPECT_EQ(again.status, 1) << again.err;
  EXPECT_EQ(outcomes(kControl) + outcomes(kProfiled), "FFFFF");
  EXPECT_EQ(context("env_X"), "it's $(false) *");
}

TEST_F(Lifecycle, ASoakGoesOnButNotWithAVariantThatFaultsTheGpu) {
  const Finished finished =
      run_suite("cupti-late=return:6;soak=sleep:200", {"--soak=6s", "--benchmark_repetitions=1"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(outcomes(kProfiled), "FFF");
  EXPECT_GT(outcomes(kControl).size(), 3);
  EXPECT_THAT(arrivals("soak"), Not(IsEmpty()));
  EXPECT_EQ(context("graphbench_complete"), "true");
  EXPECT_THAT(finished.out, HasSubstr("stopped after 3 GPU faults"));
}

TEST_F(Lifecycle, ASoakEndsWhenNothingIsLeftToRun) {
  EXPECT_EQ(run_suite("cupti-late=return:6", {"--soak=8h", "--profilers=cupti-late"}).status, 1);
  EXPECT_EQ(outcomes(kProfiled), "FFF");
}

TEST_F(Lifecycle, ASoakNeedsItsSuiteAndADuration) {
  EXPECT_THAT(run({kUseScriptedWorker, "--soak=1m"}).err,
              HasSubstr("--soak needs --suite=lifecycle"));
  for (const std::string duration : {"", "m", "-1", "1d", "0"}) {
    EXPECT_EQ(run_suite("", {"--soak=" + duration}).status, 2) << duration;
  }
}

TEST_F(Lifecycle, OnlyTheNewXidsOfTheFailedWorkerAreAttached) {
  const std::string log =
      scratch.write("host/dev/kmsg", "4,1,5,-;NVRM: Xid (PCI:0000:4f:00): 79, old\n");
  Environment host = variables("cupti-late=sleep:1500;cupti-late=segv");
  host["GRAPHBENCH_HOST_ROOT"] = scratch.path("host");
  Program program(suite() + Arguments{"--profilers=cupti-late", "--benchmark_repetitions=1"}, host);
  ASSERT_TRUE(eventually([&] { return !arrivals("cupti-late").empty(); }));
  const std::string ours =
      "NVRM: Xid (PCI:0000:4f:00): 31, pid=" + std::to_string(arrivals("cupti-late")[0]) +
      ", MMU Fault";
  std::ofstream(log, std::ios::app)
      << "4,2,6,-;NVRM: Xid (PCI:0000:9b:00): 13, pid=1\n4,3,7,-;" << ours << "\n";
  EXPECT_THAT(program.wait().out, HasSubstr("kernel log: " + ours));
  EXPECT_EQ(rows(kProfiled).at(0).at("error_xids"), ours + "\n");
}

TEST_F(Lifecycle, CompareFlagsANewFailureButNoChangeOfTime) {
  const auto verdict_after = [&](const std::string& script) {
    EXPECT_THAT(run_suite(script).status, testing::AnyOf(0, 1));
    return run_program(
               {kGraphbench, "compare", scratch.path("base.json"), scratch.path("results.json")})
        .status;
  };
  ASSERT_EQ(run_suite("").status, 0);
  scratch.write("base.json", scratch.read("results.json"));
  EXPECT_EQ(verdict_after("cupti-late=return:6"), 1);
  EXPECT_EQ(verdict_after("cupti-late=return:300"), 0);
}

}  // namespace
}  // namespace graphbench::test
