// Workers that crash, hang or err, and a runner that is interrupted.
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <csignal>

#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

const Arguments kGraphRows = {kUseScriptedWorker, "--benchmark_filter=Graph", "--profilers=none"};

struct Misdeed {
  const char* name;
  const char* action;
  const char* message;
  const char* cause;
};

class CaseFailure : public RunTest, public testing::WithParamInterface<Misdeed> {
 protected:
  void expect_failure(const std::string& when, const std::string& expected) {
    const Finished finished = run(kGraphRows + Arguments{"--timeout=1"},
                                  std::string("Graph/B=") + GetParam().action + when);
    EXPECT_EQ(finished.status, 1);
    EXPECT_EQ(outcomes("Graph/A/profiler:none"), "...");
    EXPECT_EQ(outcomes("Graph/B/profiler:none"), expected);
    EXPECT_EQ(outcomes("Graph/C/profiler:none"), "...");
    const Json row = rows("Graph/B/profiler:none").at(expected.find('F'));
    EXPECT_THAT(row.at("error_message").get<std::string>(), HasSubstr(GetParam().message));
    EXPECT_EQ(row.at("error_cause"), GetParam().cause);
    EXPECT_EQ(row.at("error_phase"), "Measure");
    EXPECT_THAT(finished.out, AllOf(HasSubstr(GetParam().message), Not(HasSubstr("\x1b"))));
  }
};

TEST_P(CaseFailure, InTheFirstRepetition) {
  expect_failure("@1", "F..");
}

TEST_P(CaseFailure, InAMiddleRepetition) {
  expect_failure("@2", ".F.");
}

TEST_P(CaseFailure, InEveryRepetition) {
  const bool is_cut = GetParam().cause == std::string("timeout");
  expect_failure("", is_cut ? "FF" : "FFF");
  EXPECT_EQ(context("graphbench_complete"), is_cut ? "false" : "true");
}

INSTANTIATE_TEST_SUITE_P(
    Misdeeds, CaseFailure,
    testing::Values(
        Misdeed{"Segfault", "segv", "crashed in phase Measure: SIGSEGV", "SIGSEGV"},
        Misdeed{"Abort", "abort", "crashed in phase Measure: SIGABRT", "SIGABRT"},
        Misdeed{"Hang", "hang", "hung in phase Measure: timed out after 1.00 s, sleeping",
                "timeout"},
        Misdeed{"CudaError", "return:1", "phase Measure: cudaGraphLaunch returned 700", "error"},
        Misdeed{"WrongCount", "return:2", "wrong result in phase Measure: counted", "wrong_result"},
        Misdeed{"QuietExit", "exit:0", "before its work was done", "exit"}),
    [](const auto& each) { return each.param.name; });

using Failing = RunTest;

TEST_F(Failing, KeepsTheEndOfStderrAsValidText) {
  EXPECT_THAT(run(kGraphRows, "Graph/A=segv@1").out, HasSubstr(R"(stderr: last words \xff\x1b)"));
  EXPECT_EQ(rows("Graph/A/profiler:none").at(0).at("error_stderr"), "last words \uFFFD\x1b[31m\n");
}

TEST_F(Failing, BeforeTheFirstCaseFailsEveryRowWithNoNewWorker) {
  EXPECT_EQ(run(kGraphRows, "start=abort@2").status, 1);
  EXPECT_EQ(outcomes("Graph/A/profiler:none") + outcomes("Graph/C/profiler:none"), ".F..F.");
  EXPECT_EQ(arrivals("start").size(), 3);
}

TEST_F(Failing, AtExitCostsNoSample) {
  EXPECT_EQ(run(kGraphRows, "exit=segv@2").status, 1);
  EXPECT_EQ(outcomes("Graph/C/profiler:none"), "...");
  EXPECT_EQ(first_error("Worker/Exit/profiler:none"), "crashed in phase Exit: SIGSEGV");
}

TEST_F(Failing, ARowThatGetsNoResultIsNotLost) {
  EXPECT_EQ(run(kGraphRows, "Graph/B=return:5@1").status, 1);
  EXPECT_EQ(outcomes("Graph/B/profiler:none"), "F..");
}

TEST_F(Failing, GarbageOnTheEventChannelIsAFailure) {
  EXPECT_EQ(run(kGraphRows, "Graph/B=return:4@1").status, 1);
  EXPECT_THAT(first_error("Graph/B/profiler:none"), HasSubstr("unreadable event"));
  EXPECT_EQ(outcomes("Graph/C/profiler:none"), "...");
}

TEST_F(Failing, TwoStartsThatTimeOutEndTheRun) {
  const Finished finished = run({kUseScriptedWorker, "--timeout=2"}, "start=hang");
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(arrivals("start").size(), 2);
  EXPECT_EQ(context("graphbench_complete"), "false");
  EXPECT_THAT(finished.out, HasSubstr("two starts in a row timed out"));
}

TEST_F(Failing, AGpuThatVanishesMidwayIsAFailureAndNotExitFour) {
  EXPECT_EQ(run(kGraphRows, "start=return:100@2").status, 1);
  EXPECT_EQ(outcomes("Graph/A/profiler:none"), ".F.");
}

TEST_F(Failing, EveryRowSkippedIsExitFour) {
  const Finished finished =
      run({kUseScriptedWorker, "--benchmark_filter=Graph/A"}, "Graph/A=return:3");
  EXPECT_EQ(finished.status, 4);
  EXPECT_EQ(rows("Graph/A/profiler:none").at(0).at("skip_message"), "needs CUDA 99");
}

TEST_F(Failing, AWorkersOwnChildrenAreKilledToo) {
  EXPECT_EQ(run(kGraphRows, "Graph/A=orphan@1").status, 0);
  ASSERT_EQ(arrivals("orphan").size(), 1);
  EXPECT_FALSE(is_alive(arrivals("orphan").front()));
}

TEST_F(Failing, AWorkerThatCannotBeKilledStopsTheRun) {
  Program graphbench(command(kGraphRows + Arguments{"--timeout=2"}), variables("Graph/B=hang"));
  ASSERT_TRUE(eventually([&] { return !arrivals("Graph/B").empty(); }));
  // Until its tracer collects it, a killed process does not end for its parent.
  const int worker = arrivals("Graph/B").front();
  if (ptrace(PTRACE_SEIZE, worker, nullptr, nullptr) != 0) GTEST_SKIP() << "ptrace is not allowed";
  const Finished finished = graphbench.wait();
  waitpid(worker, nullptr, __WALL);
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("worker " + std::to_string(worker) + " cannot be killed"));
  EXPECT_EQ(arrivals("start").size(), 1);
  EXPECT_EQ(outcomes("Graph/B/profiler:none"), "F");
}

TEST_F(Failing, AFileThatCanNoLongerBeWrittenIsExitTwoAndTheResultsArePrinted) {
  scratch.write("folder/x", "");
  Program graphbench(command(kGraphRows + Arguments{"--benchmark_out=" + scratch.path("folder/x")}),
                     variables("Graph/B=sleep:700@1"));
  ASSERT_TRUE(eventually([&] { return !arrivals("Graph/B").empty(); }));
  std::filesystem::remove_all(scratch.path("folder"));
  const Finished finished = graphbench.wait();
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("cannot write"));
  EXPECT_THAT(finished.out, HasSubstr("Graph/C/profiler:none"));
}

class Interrupted : public RunTest, public testing::WithParamInterface<int> {};

TEST_P(Interrupted, LeavesValidIncompleteJsonAndNoProcess) {
  const int signal = GetParam();
  Program graphbench(command(kGraphRows), variables("Graph/B=orphan@3;Graph/C=hang@3"));
  ASSERT_TRUE(eventually([&] { return arrivals("Graph/C").size() == 3; }));
  kill(-graphbench.pid(), signal);
  EXPECT_EQ(graphbench.wait().status, signal == SIGKILL ? -SIGKILL : 128 + signal);
  EXPECT_EQ(context("graphbench_complete"), "false");
  EXPECT_EQ(outcomes("Graph/A/profiler:none"), signal == SIGKILL ? ".." : "...");
  EXPECT_EQ(outcomes("Graph/C/profiler:none"), "..");
}

INSTANTIATE_TEST_SUITE_P(Signals, Interrupted, testing::Values(SIGINT, SIGTERM, SIGKILL));

}  // namespace
}  // namespace graphbench::test
