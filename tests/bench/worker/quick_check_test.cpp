// doctor --quick, with the real worker on the fake driver.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <thread>

#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

using testing::MatchesRegex;
using testing::StartsWith;

class QuickDoctor : public RunTest {
 protected:
  // A check sees the stuck workers of any other, so these tests take turns.
  void SetUp() override { ASSERT_EQ(flock(lock_.get(), LOCK_EX), 0); }

  static Arguments quick(const Arguments& flags) {
    return Arguments{kGraphbench, "doctor", "--quick", kUseFakeDriver} + flags;
  }

  [[nodiscard]] Finished check(const Arguments& flags, const std::string& script = "",
                               Environment more = {}) const {
    std::filesystem::remove(scratch.path("arrivals"));
    more.merge(variables(script));
    return run_program(quick(flags), more);
  }

  /// Of the own formats, npd, Nagios and Prometheus.
  [[nodiscard]] std::vector<int> statuses(const std::string& script,
                                          const Arguments& flags = {}) const {
    std::vector<int> all;
    for (const std::string format : {"text", "npd", "nagios", "prometheus"})
      all.push_back(check(flags + Arguments{"--format=" + format}, script).status);
    return all;
  }

 private:
  Descriptor lock_{open(kWorker, O_RDONLY | O_CLOEXEC)};
};

TEST_F(QuickDoctor, MakesOneStartAndLaunchesAGraphOnEachGpu) {
  const Finished finished = check({"--format=nagios"}, "", {{"FAKE_GPUS", "4"}});
  EXPECT_THAT(finished.out, MatchesRegex("CUDA OK - CUDA starts, and 4 of 4 GPUs ran a graph \\| "
                                         "time=[0-9.]+s( [A-Za-z_]+=[0-9.]+s?)+\n"));
  EXPECT_EQ(arrivals("cuInit").size(), 1);
  EXPECT_EQ(arrivals("cuGraphLaunch").size(), 4);
  const Json one =
      Json::parse(check({"--format=json", "--device=2"}, "", {{"FAKE_GPUS", "4"}}).out);
  EXPECT_EQ(one.at("gpus"), Json::parse(R"([{"number": 2, "state": "healthy", "reason": ""}])"));
}

TEST_F(QuickDoctor, EachOutcomeHasEachMonitorsStatus) {
  EXPECT_THAT(statuses(""), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(statuses("cuInit=sleep:300", {"--slow=0.2"}), ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(statuses("cuInit=return:802"), ElementsAre(1, 1, 2, 0));
  EXPECT_THAT(statuses("cuInit=return:100"), ElementsAre(4, 1, 2, 0));
  EXPECT_THAT(statuses("cuGraphLaunch=segv"), ElementsAre(1, 1, 2, 0));
  EXPECT_THAT(statuses("", {"--device=7"}), ElementsAre(2, 2, 3, 0));
  scratch.write("broken/libcuda.so.1", "");
  EXPECT_THAT(statuses("", {"--driver=" + scratch.path("broken")}), ElementsAre(4, 2, 3, 0));
}

TEST_F(QuickDoctor, NamesThePhaseAndTheGpuWithinNpdsEightyBytes) {
  const Arguments flags = {"--format=npd", "--budget=1", "--slow=0.3"};
  for (const auto& [script, line] :
       {std::pair{"cuInit=spin_system:80000", "CUDA hung in cuInit for "},
        {"cuStreamSynchronize=hang", "GPU 0 hung in Graph for "},
        {"exit=hang", "CUDA hung in Exit for "},
        {"cuDevicePrimaryCtxRetain=sleep:400", "GPU 0 is slow: Context took "},
        {"cuGraphLaunch=return:700", "GPU 0 failed in phase Graph: cuGraphLaunch"}}) {
    const std::string out = check(flags, script).out;
    EXPECT_THAT(out, StartsWith(line));
    EXPECT_LE(out.size(), 80);
  }
}

TEST_F(QuickDoctor, AGpuThatIsFullOrExclusiveIsBusyAndGetsNoContext) {
  for (const auto& [script, machine] : {std::pair{"memory=return:1", ""}, {"", "exclusive"}}) {
    const Finished finished = check({"--format=npd"}, script, {{"FAKE_MACHINE", machine}});
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.out, "CUDA starts, and 0 of 1 GPU ran a graph; busy: 0\n");
    EXPECT_THAT(arrivals("cuDevicePrimaryCtxRetain"), IsEmpty());
  }
  for (const std::string error : {"2", "46"})
    EXPECT_THAT(
        check({}, "cuDevicePrimaryCtxRetain=return:" + error + "@1", {{"FAKE_GPUS", "2"}}).out,
        StartsWith("healthy: CUDA starts, and 1 of 2 GPUs ran a graph; busy: "));
  for (const char* machine : {"mps", "mig", "525"})
    EXPECT_THAT(check({}, "", {{"FAKE_MACHINE", machine}}).out, HasSubstr("1 of 1 GPU ran"));
  EXPECT_EQ(check({}, "", {{"FAKE_MACHINE", "volta"}}).status, 3);
}

TEST_F(QuickDoctor, SaysWhichGpusThereWasNoTimeFor) {
  const Finished finished = check({"--format=npd", "--budget=2"},
                                  "cuDevicePrimaryCtxRetain=sleep:600", {{"FAKE_GPUS", "8"}});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out,
              MatchesRegex("CUDA starts, and [1-3] of 8 GPUs ran a graph; left out: [0-7,]+\n"));
}

TEST_F(QuickDoctor, AWorkerThatCannotBeKilledIsReportedAndNoOtherJoinsIt) {
  const Arguments flags = quick({"--format=npd", "--budget=2"});
  Program first(flags, variables("cuInit=hang"));
  ASSERT_TRUE(eventually([&] { return !arrivals("cuInit").empty(); }));
  // Until its tracer collects it, a killed process does not end for its parent.
  const int worker = arrivals("cuInit").front();
  if (ptrace(PTRACE_SEIZE, worker, nullptr, nullptr) != 0) GTEST_SKIP() << "ptrace is not allowed";
  const Finished hung = first.wait();
  const Finished second = run_program(flags, variables(""));
  EXPECT_EQ(waitpid(worker, nullptr, __WALL), worker);
  EXPECT_THAT(hung.out, StartsWith("CUDA hung in cuInit"));
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.out, HasSubstr(std::to_string(worker) + " cannot be killed"));
  EXPECT_EQ(arrivals("cuInit").size(), 1);
  EXPECT_TRUE(eventually([&] { return run_program(flags).status == 0; }));
}

TEST_F(QuickDoctor, AnotherCheckThatIsWithinItsOwnBudgetIsNotStuck) {
  Program longer(quick({"--budget=60"}), variables("cuInit=hang"));
  ASSERT_TRUE(eventually([&] { return !arrivals("cuInit").empty(); }));
  std::this_thread::sleep_for(std::chrono::seconds(3));
  EXPECT_EQ(check({"--format=npd", "--budget=2"}).status, 0);
  ASSERT_EQ(kill(longer.pid(), SIGINT), 0);
  EXPECT_EQ(longer.wait().status, 130);
}

TEST_F(QuickDoctor, AFileThatCannotBeWrittenIsUnknownToNagiosAndNotCritical) {
  EXPECT_EQ(check({"--format=nagios", "--out=" + scratch.path("no/such")}).status, 3);
}

TEST_F(QuickDoctor, WritesMetricsToAFileThatTheExporterCanRead) {
  const Arguments flags = {"--format=prometheus",
                           "--out=" + scratch.write("text/cuda.prom", "old")};
  EXPECT_EQ(check(flags, "cuInit=return:3").out, "");
  EXPECT_THAT(scratch.read("text/cuda.prom"),
              AllOf(HasSubstr("\ngraphbench_check_status{status=\"failed\"} 1\n"),
                    HasSubstr("\ngraphbench_check_problem{phase=\"cuInit\"} 1\n")));
  EXPECT_THAT(run_program({kGraphbench, "doctor", "--format=npd"}).err, HasSubstr("needs --quick"));
}

}  // namespace
}  // namespace graphbench::test
