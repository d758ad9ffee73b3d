// A user's program under profilers, ours and its own.
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

class ProgramProfiler : public UserProgramTest {
 protected:
  [[nodiscard]] Finished under(const std::string& state, const std::string& script = "",
                               const Arguments& steps = {"start", "graph:1", "launch:2"}) const {
    std::filesystem::remove(scratch.path("arrivals"));
    const std::string tools = GRAPHBENCH_FAKES "/tools/";
    return measure({"--profilers=" + state, "--benchmark_repetitions=1",
                    "--env=FAKE_CALLS=" + scratch.path("calls"), "--nsys=" + tools + "nsys",
                    "--sanitizer=" + tools + "compute-sanitizer"},
                   steps, script);
  }

  static std::string total(const std::string& state) { return "Program/Total/profiler:" + state; }
};

TEST_F(ProgramProfiler, CuptiIsAttachedDuringLaunchesUnlessItWasFinalized) {
  for (const std::string state :
       {"cupti-kernel", "cupti-stopped", "cupti-late", "cupti-finalized"}) {
    ASSERT_EQ(under(state).status, 0) << first_error(total(state));
    EXPECT_EQ(arrivals("attached").size(), state == "cupti-finalized" ? 0 : 2) << state;
    EXPECT_GT(sample("Total", state).at("kernel_records"), 0) << state;
    EXPECT_GT(milliseconds("ProfilerAttach", state), 0) << state;
  }
}

TEST_F(ProgramProfiler, AToolFollowsForkedWorkersAndWaitsForASlowStart) {
  EXPECT_EQ(under("nsys-node,sanitizer").status, 0);
  EXPECT_THAT(scratch.read("calls"), AllOf(HasSubstr(" --trace-fork-before-exec=true "),
                                           HasSubstr(" --launch-timeout 0 ")));
}

TEST_F(ProgramProfiler, ATracerThatTheProgramInjectsIsNamedAndIsNotCalledNone) {
  const Arguments flags = {"--profilers=none,cupti-kernel", "--benchmark_repetitions=6",
                           "--benchmark_filter=LaunchCall"};
  ASSERT_EQ(measure(flags, {"start", "graph:1", "launch:5"}).status, 0);
  const std::string base = scratch.write("base.json", scratch.read("results.json"));
  const Finished traced = measure(
      flags, {"inject:/opt/libtracer.so", "start", "graph:1", "launch:5"}, "cuGraphLaunch=sleep:5");
  EXPECT_EQ(traced.status, 0);
  EXPECT_THAT(traced.out, HasSubstr("libtracer.so"));
  EXPECT_THAT(results().at("benchmarks").dump(), Not(HasSubstr("profiler:none")));
  EXPECT_EQ(outcomes(total("external")) + outcomes(total("cupti-kernel")), "......s");
  EXPECT_THAT(run_program({kGraphbench, "compare", base, scratch.path("results.json")},
                          {{"COLUMNS", "300"}})
                  .out,
              AllOf(testing::ContainsRegex("injected_tracer: .*libtracer.so"),
                    HasSubstr("FAIL: a launch call of graph 1 takes")));
}

TEST_F(ProgramProfiler, AStateWithNoProofFailsAndKeepsNoTime) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"cupti-kernel", "flush=return:1", "gave 0 kernel records"},
      {"cupti-stopped", "cuptiActivityEnable=return:1", "cuptiActivityEnable returned"},
      {"cupti-finalized", "cuptiFinalize=return:1", "still sees API calls"},
      {"nsys-node", "trace=return:1", "nsys gave 0 kernel records"},
      {"sanitizer", "trace=return:1", "checked nothing"},
      {"sanitizer", "trace=return:5", "found 2 errors"}};
  for (const auto& [state, script, message] : cases) {
    EXPECT_EQ(under(state, script).status, 1) << state;
    EXPECT_THAT(first_error(total(state)), HasSubstr(message));
    EXPECT_EQ(outcomes("Program/LaunchCall/graph:1/profiler:" + state), "") << state;
  }
}

TEST_F(ProgramProfiler, AStateThatCannotBeHadIsSkipped) {
  EXPECT_EQ(under("none,cupti-late", "", {"start"}).status, 0);
  EXPECT_EQ(outcomes(total("cupti-late")), "s");
  EXPECT_EQ(under("cupti-late", "", {"start"}).status, 4) << "the first run alone is no result";
}

TEST_F(ProgramProfiler, ToolsGiveTheirProofAndTheProgramsSignal) {
  EXPECT_EQ(under("nsys-node,sanitizer", "", {"start", "graph:1", "range:r", "launch:2"}).status,
            0);
  EXPECT_EQ(sample("Total", "nsys-node").at("kernel_records"), 1);
  EXPECT_EQ(sample("Range/name:r", "nsys-node").at("iterations"), 2);
  EXPECT_EQ(sample("Total", "sanitizer").at("sanitizer_errors"), 0);

  EXPECT_EQ(under("nsys-node", "cuGraphLaunch=segv@4").status, 1);
  EXPECT_THAT(first_error(total("nsys-node")), HasSubstr("crashed in phase LaunchCall: SIGSEGV"));
}

TEST_F(ProgramProfiler, AServerUnderAToolIsStoppedAndTheToolIsNot) {
  EXPECT_EQ(measure({"--profilers=nsys-node", "--benchmark_repetitions=1", "--duration=1.5",
                     "--nsys=" GRAPHBENCH_FAKES "/tools/nsys"},
                    {"start"}, "end=hang")
                .status,
            0);
  EXPECT_EQ(sample("Total", "nsys-node").at("kernel_records"), 1);
}

TEST_F(ProgramProfiler, TheProgramsOwnCuptiIsNoticedWithItsCostAndRemedy) {
  const Arguments profile = {"start", "graph:1", "launch:20", "cupti:cuptiActivityEnable",
                             "cupti:cuptiActivityDisable"};
  Finished finished =
      under("none,cupti-kernel", "attached=sleep:5", profile + Arguments{"launch:20"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("never finalizes it"), HasSubstr("TEARDOWN_CUPTI=1"),
                    HasSubstr("has crashed programs"), HasSubstr("one subscription")));
  EXPECT_GE(sample("LaunchCall/graph:1").at("after_own_profiler_us"), 5000);
  EXPECT_EQ(outcomes(total("cupti-kernel")), "s");

  finished = under("none", "attached=sleep:60;cuGraphLaunch=sleep:30",
                   profile + Arguments{"cupti:cuptiFinalize", "launch:20"});
  EXPECT_THAT(finished.out, AllOf(HasSubstr("CUPTI of its own"), Not(HasSubstr("TEARDOWN"))));
  EXPECT_THAT(under("none,cupti-kernel").out, Not(HasSubstr("CUPTI of its own")));
}

}  // namespace
}  // namespace graphbench::test
