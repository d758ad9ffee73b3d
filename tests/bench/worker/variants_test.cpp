// The full suite's start-up variants, through the real runner and worker on a test-only driver.
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class Variants : public RunTest {
 protected:
  [[nodiscard]] Finished run_variants(const std::string& filter, const std::string& script = "",
                                      const Arguments& more = {}) const {
    return run(Arguments{kUseFakeDriver, "--suite=full", "--benchmark_repetitions=1",
                         "--benchmark_filter=" + filter} +
                   more,
               script);
  }
  static std::string row(const std::string& name) { return "Init/" + name + "/profiler:none"; }
};

TEST_F(Variants, ProcessesStartTogether) {
  Program graphbench(command({kUseFakeDriver, "--suite=full", "--benchmark_repetitions=1",
                              "--benchmark_filter=processes:4"}),
                     variables("cuInit=sleep:2000"));
  ASSERT_TRUE(eventually([&] { return arrivals("cuInit").size() == 4; }));
  EXPECT_THAT(arrivals("cuDevicePrimaryCtxRetain"), IsEmpty());
  EXPECT_EQ(graphbench.wait().status, 0);
  EXPECT_EQ(outcomes(row("Total/processes:4")), ".");
}

TEST_F(Variants, OneCrashAmongSeveralProcessesFailsTheRow) {
  EXPECT_EQ(run_variants("Total/processes:2", "cuInit=segv@2").status, 1);
  EXPECT_EQ(first_error(row("Total/processes:2")), "crashed in phase cuInit: SIGSEGV");
}

TEST_F(Variants, AnExclusiveGpuSkipsStartsTogether) {
  EXPECT_EQ(run_variants("Total/processes:[12]", "", {"--env=FAKE_MACHINE=exclusive"}).status, 0);
  EXPECT_EQ(outcomes(row("Total/processes:1")) + outcomes(row("Total/processes:2")), ".s");
}

TEST_F(Variants, GpusAreChosenAmongTheVisibleOnesAndTheRestAreSkipped) {
  EXPECT_EQ(
      run_variants("cuInit/gpu", "", {"--env=FAKE_GPUS=8", "--env=CUDA_VISIBLE_DEVICES=6,3,5"})
          .status,
      0);
  std::string seen;
  for (const char* axis : {"gpu:0", "gpu:2", "gpu:3", "gpus:2", "gpus:4"}) {
    seen += outcomes(row(std::string("cuInit/") + axis));
  }
  EXPECT_EQ(seen, "..s.s");
  EXPECT_THAT(arrivals("gpu0"), IsEmpty());
  EXPECT_THAT(arrivals("gpu5"), Not(IsEmpty()));
}

TEST_F(Variants, OneSlowGpuOfEightShowsInItsOwnRow) {
  EXPECT_EQ(run_variants("cuInit/gpu:", "gpu5=sleep:300", {"--env=FAKE_GPUS=8"}).status, 0);
  EXPECT_GE(rows(row("cuInit/gpu:5")).at(0).at("real_time"), 300'000);
  EXPECT_EQ(outcomes(row("cuInit/gpu:7")), ".");
}

TEST_F(Variants, TheJitCacheIsPrivatePrimedWhenWarmAndRemoved) {
  scratch.write("tmp/kept", "");
  Environment environment = variables("");
  environment["TMPDIR"] = scratch.path("tmp");
  EXPECT_EQ(
      run_program(command({kUseFakeDriver, "--suite=full", "--benchmark_filter=jit:"}), environment)
          .status,
      0);
  EXPECT_EQ(arrivals("load").size(), 9);
  EXPECT_EQ(arrivals("compile").size(), 6);
  EXPECT_EQ(outcomes(row("ModuleLoad/kernels:100/jit:warm")), "...");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path("tmp")), {}), 1);
}

TEST_F(Variants, AWarmCacheThatHoldsNothingIsNoSample) {
  EXPECT_EQ(run_variants("jit:warm", "compile=return:1").status, 1);
  EXPECT_THAT(first_error(row("ModuleLoad/kernels:100/jit:warm")),
              HasSubstr("nothing in its JIT cache"));
}

TEST_F(Variants, AMissingTemporaryFolderEndsTheRunProperly) {
  const Finished finished =
      run({kUseFakeDriver, "--suite=full", "--benchmark_filter=FirstStart|jit:cold"}, "",
          {{"TMPDIR", "/no/such"}});
  const std::string cause =
      "cannot make a temporary folder in TMPDIR, /no/such: No such file or directory";
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr(cause));
  EXPECT_THAT(finished.out, AllOf(HasSubstr("Start-up"), HasSubstr("incomplete: " + cause)));
  EXPECT_EQ(outcomes(row("FirstStart")), ".");
  EXPECT_EQ(context("graphbench_incomplete_reason"), cause);
}

TEST_F(Variants, AnErrorBeforeTheFirstStartKeepsAnEarlierFile) {
  scratch.write("results.json", "earlier");
  EXPECT_EQ(run({kUseFakeDriver, "--suite=full", "--benchmark_filter=jit:cold"}, "",
                {{"TMPDIR", "/no/such"}})
                .status,
            2);
  EXPECT_EQ(scratch.read("results.json"), "earlier");
}

TEST_F(Variants, APrimingStartIsNeverTheWarmSample) {
  EXPECT_EQ(run_variants("jit:warm", "exit=segv@1").status, 1);
  EXPECT_EQ(outcomes(row("ModuleLoad/kernels:100/jit:warm")), "F");
}

TEST_F(Variants, ADriverTooOldForThePtxIsASkip) {
  EXPECT_EQ(run_variants("jit:cold", "cuModuleLoadData=return:222@2").status, 4);
  EXPECT_THAT(
      rows(row("ModuleLoad/kernels:100/jit:cold")).at(0).at("skip_message").get<std::string>(),
      HasSubstr("a driver with CUDA 1"));
}

}  // namespace
}  // namespace graphbench::test
