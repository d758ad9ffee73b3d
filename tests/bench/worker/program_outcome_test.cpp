// How runs of a user's program end: in failure, unmeasured, or stopped.
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

const Arguments kTwoGraphs = {"start", "graph:1", "graph:2", "launch:4"};
constexpr const char* kProgramTotal = "Program/Total/profiler:none";

using ProgramOutcome = UserProgramTest;

TEST_F(ProgramOutcome, ACrashHasItsRateAndItsCallAndKeepsWhatWasMeasured) {
  // The first run has launches 1 to 4, and the second round 9 to 12.
  const Finished finished = measure({"--profilers=none"}, kTwoGraphs, "cuGraphLaunch=segv@12");
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(outcomes(kProgramTotal), ".F.");
  EXPECT_EQ(first_error(kProgramTotal),
            "crashed in phase LaunchCall: SIGSEGV; the last graph call was a launch of graph 2, "
            "which was in flight");
  EXPECT_EQ(outcomes("Program/LaunchCall/graph:2/profiler:none"), "...");
  for (const std::string sum : {"Exit", "Context", "Instantiate/graph:all"})
    EXPECT_EQ(outcomes("Program/" + sum + "/profiler:none"), "..") << sum;
  EXPECT_THAT(finished.out, HasSubstr("1 of 3 FAILED (0-91%)"));
  EXPECT_THAT(results().at("graphbench_answers").at("failure_rates").dump(), HasSubstr("SIGSEGV"));
}

TEST_F(ProgramOutcome, ADeathFailsTheRunThoughTheParentExitsWithZero) {
  const Arguments piped = {"--", "sh", "-c", R"("$0" start graph:1 launch:3 | cat)", kGraphProgram};
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"cuGraphLaunch=segv", "crashed in phase LaunchCall"},
      {"cuStreamSynchronize=raise:9", "a cuStreamSynchronize was in flight"},
      {"end=raise:6", "SIGABRT"}};
  for (const auto& [script, message] : cases) {
    EXPECT_EQ(run(Arguments{kUseFakeDriver, "--profilers=none"} + piped, script).status, 1)
        << script;
    EXPECT_THAT(first_error(kProgramTotal), HasSubstr(message));
    const Finished doctor =
        run_program(Arguments{kGraphbench, "doctor", kUseFakeDriver} + piped, variables(script));
    EXPECT_EQ(doctor.status, 1) << script << doctor.out;
  }
  EXPECT_EQ(
      run(Arguments{kUseFakeDriver, "--profilers=none"} + piped, "cuStreamSynchronize=raise:15")
          .status,
      0)
      << "a worker may be told to end";
}

TEST_F(ProgramOutcome, AWorkerThatDiedBeforeTheStopIsNotExcusedByIt) {
  EXPECT_EQ(run({kUseFakeDriver, "--profilers=none", "--benchmark_repetitions=1", "--duration=2",
                 "--", "sh", "-c", R"("$0" start graph:1 launch:3; exec sleep 60)", kGraphProgram},
                "cuGraphLaunch=raise:9")
                .status,
            1);
  EXPECT_THAT(first_error(kProgramTotal), HasSubstr("died in a CUDA call"));
}

TEST_F(ProgramOutcome, AWorkerThatIsLeftHangingFailsTheRun) {
  EXPECT_EQ(run({kUseFakeDriver, "--profilers=none", "--benchmark_repetitions=1", "--", "sh", "-c",
                 R"("$0" start copy & sleep 2)", kGraphProgram},
                "cuMemcpyDtoH=hang")
                .status,
            1);
  EXPECT_THAT(first_error(kProgramTotal), AllOf(HasSubstr("hung"), HasSubstr("cuMemcpyDtoH")));
}

TEST_F(ProgramOutcome, AHangInAnyCallOfAnyThreadOutlastsTheDuration) {
  EXPECT_EQ(
      measure({"--profilers=none", "--benchmark_repetitions=1", "--duration=2", "--timeout=2"},
              {"start", "threads:100", "copy"}, "cuMemcpyDtoH=hang")
          .status,
      1);
  EXPECT_THAT(first_error(kProgramTotal), HasSubstr("a cuMemcpyDtoH was in flight"));
}

TEST_F(ProgramOutcome, ABusyServerWithSeveralThreadsIsStopped) {
  EXPECT_EQ(measure({"--profilers=none", "--benchmark_repetitions=1", "--duration=1"},
                    {"start", "graph:1", "serve:8"}, "cuStreamSynchronize=sleep:450")
                .status,
            0);
  EXPECT_EQ(sample("Total").at("label"), "stopped after --duration");
  EXPECT_EQ(outcomes("Program/Steady/profiler:none"), "");
}

TEST_F(ProgramOutcome, ATraceThatLacksEventsNeverPasses) {
  // The runner is the parent of the program's parent.
  const std::string stopping = R"(runner=$(cut -d' ' -f4 /proc/$PPID/stat); kill -STOP $runner
      env -u FAKE_LOG "$0" start graph:1 launch:350000; kill -CONT $runner)";
  EXPECT_EQ(run({kUseFakeDriver, "--profilers=none", "--benchmark_repetitions=1", "--", "sh", "-c",
                 stopping, kGraphProgram})
                .status,
            1);
  EXPECT_THAT(first_error(kProgramTotal), HasSubstr("the trace lacks"));
  EXPECT_EQ(context("graphbench_complete"), "false");
  EXPECT_EQ(outcomes("Program/LaunchCall/graph:1/profiler:none"), "");
}

TEST_F(ProgramOutcome, AFaultOfTheGpuIsTheCauseWhateverTheProgramDoesNext) {
  const Finished finished = measure({"--profilers=none", "--benchmark_repetitions=9"}, kTwoGraphs,
                                    "cuStreamSynchronize=return:700");
  EXPECT_EQ(outcomes(kProgramTotal), "FFF") << "three faults are enough";
  EXPECT_THAT(first_error(kProgramTotal), HasSubstr("CUDA error 700"));
  EXPECT_THAT(finished.out, HasSubstr("stderr: a call returned 700"));

  EXPECT_EQ(run({kUseFakeDriver, "--profilers=none", "--", "sh", "-c",
                 R"("$0" start graph:1 launch:1; true)", kGraphProgram},
                "cuStreamSynchronize=return:700")
                .status,
            1);
}

TEST_F(ProgramOutcome, APhaseThatNeverEndedOrThatFailedHasNoTime) {
  const Arguments once = {"--profilers=none", "--benchmark_repetitions=1", "--timeout=1"};
  EXPECT_EQ(measure(once, kTwoGraphs, "cuDevicePrimaryCtxRetain=hang").status, 1);
  EXPECT_THAT(first_error(kProgramTotal), HasSubstr("hung in phase Context"));
  EXPECT_EQ(outcomes("Program/cuInit/profiler:none"), ".");
  EXPECT_EQ(outcomes("Program/Context/profiler:none"), "");

  EXPECT_EQ(measure(once, kTwoGraphs, "cuInit=return:802").status, 1);
  EXPECT_THAT(first_error(kProgramTotal), HasSubstr("phase cuInit: CUDA error 802"));
  EXPECT_EQ(outcomes("Program/cuInit/profiler:none"), "");

  EXPECT_EQ(measure(once, kTwoGraphs, "cuDevicePrimaryCtxRetain=return:2").status, 1);
  EXPECT_THAT(first_error(kProgramTotal), HasSubstr("phase Context: CUDA error 2"));
  EXPECT_EQ(outcomes("Program/Context/profiler:none"), "");
}

TEST_F(ProgramOutcome, NoGraphIsValidButNoCudaIsNoPass) {
  EXPECT_EQ(measure({"--profilers=none"}, {"start"}).status, 0);
  const Finished none = run({kUseFakeDriver, "--profilers=none", "--", "true"});
  EXPECT_EQ(none.status, 4);
  EXPECT_THAT(none.out, AllOf(HasSubstr("never used CUDA"), HasSubstr("bypassed")));
  const Finished finished = measure({"--env=CUDA_VISIBLE_DEVICES="}, {"start"});
  EXPECT_EQ(finished.status, 4);
  EXPECT_THAT(finished.err, HasSubstr("no GPU"));
}

TEST_F(ProgramOutcome, AServerIsStoppedAfterItsDurationUnlessItHangsInACall) {
  const Arguments flags = {"--profilers=none", "--benchmark_repetitions=1", "--duration=2",
                           "--timeout=3"};
  EXPECT_EQ(measure(flags, kTwoGraphs, "end=hang").status, 0);
  EXPECT_GE(milliseconds("Total"), 1400);
  EXPECT_EQ(sample("LaunchCall/graph:2").at("launches"), 4);

  EXPECT_EQ(measure(flags, kTwoGraphs, "cuGraphLaunch=hang").status, 1);
  EXPECT_THAT(first_error(kProgramTotal), HasSubstr("hung in phase LaunchCall"));
}

TEST_F(ProgramOutcome, ABudgetEndsTheRoundsAndASoakAddsToThem) {
  Finished finished = measure({"--profilers=none", "--benchmark_repetitions=50", "--budget=1"},
                              {"start"}, "end=sleep:200");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(outcomes(kProgramTotal).size(), AllOf(testing::Ge(1), testing::Le(4)));
  EXPECT_THAT(finished.err,
              AllOf(HasSubstr("will take about"), HasSubstr("--budget had room for")));

  finished = measure({"--profilers=none", "--benchmark_repetitions=1", "--soak=4s"}, {"start"});
  EXPECT_GT(outcomes(kProgramTotal).size(), 1);
}

TEST_F(ProgramOutcome, BadUsageRunsNothing) {
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{"--"}, "no command follows"},
      {{"--", "no-such-program"}, "not on the PATH"},
      {{"--duration=1"}, "needs a program"},
      {{"--budget=1"}, "needs a program"},
      {{"--suite=full", "--", kGraphProgram}, "cannot be given with a program"},
      {{"--profilers=ncu", "--", kGraphProgram}, "a program has no state 'ncu'"}};
  for (const auto& [arguments, message] : cases) {
    const Finished finished = run(Arguments{kUseFakeDriver} + arguments);
    EXPECT_EQ(finished.status, 2) << message;
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
  EXPECT_THAT(arrivals("cuInit"), IsEmpty());
}

}  // namespace
}  // namespace graphbench::test
