// What the tap measures in small real programs, on a test-only driver.
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

const Arguments kOnce = {"--profilers=none", "--benchmark_repetitions=1"};

using ProgramRows = UserProgramTest;

TEST_F(ProgramRows, EachDelayLandsInItsOwnRow) {
  const Finished finished =
      measure(kOnce, {"start", "graph:3", "range:decode", "launch:4", "update"},
              "load=sleep:20;cuInit=sleep:40;cuDevicePrimaryCtxRetain=sleep:60;cuStreamEndCapture="
              "sleep:30;cuGraphInstantiate=sleep:50;cuGraphLaunch=sleep:10;cuGraphExecUpdate=sleep:"
              "70;cuStreamSynchronize=sleep:15;exit=sleep:80");
  ASSERT_EQ(finished.status, 0) << finished.err;
  const std::map<std::string, double> delays = {{"BeforeDriver", 20},
                                                {"cuInit", 40},
                                                {"Context", 60},
                                                {"Capture/graph:1", 30},
                                                {"Capture/graph:all", 60},
                                                {"Instantiate/graph:1", 50},
                                                {"FirstLaunch/graph:1", 10},
                                                {"LaunchCall/graph:1", 10},
                                                {"Update/graph:1", 70},
                                                {"Step/graph:1", 25},
                                                {"Range/name:decode", 25},
                                                {"Exit", 80}};
  for (const auto& [name, delay] : delays) EXPECT_GE(milliseconds(name), delay) << name;
  double sum = 4 * milliseconds("Range/name:decode") - 50;
  for (const char* name : {"BeforeDriver", "cuInit", "Context", "Capture/graph:all",
                           "Instantiate/graph:1", "Update/graph:1", "Exit"})
    sum += milliseconds(name);
  EXPECT_LE(sum, milliseconds("Total"));
  EXPECT_NEAR(milliseconds("DeviceTime/graph:1"), 0.05, 1e-6);
  EXPECT_EQ(context("gpu_name"), "Fake GPU");
}

TEST_F(ProgramRows, GraphsAreNumberedInOrderAndTheirSizesAreCounters) {
  ASSERT_EQ(measure(kOnce, {"start", "graph:3", "graph:40", "launch:7"}).status, 0);
  EXPECT_EQ(sample("Instantiate/graph:1").at("nodes"), 4);
  const Json calls = sample("LaunchCall/graph:2");
  EXPECT_EQ(calls.at("kernel_nodes"), 40);
  EXPECT_EQ(calls.at("memset_nodes"), 1);
  EXPECT_EQ(calls.at("launches"), 7);
  EXPECT_EQ(calls.at("iterations"), 5) << "less the first, and one that was timed on the device";
  EXPECT_THAT(rows("Program/LaunchCall/graph:1/profiler:none"), IsEmpty());
  EXPECT_EQ(sample("Instantiate/graph:all").at("graphs"), 2);
  EXPECT_EQ(sample("DeviceBytes/graph:all").at("real_time"), 4 << 20);
}

TEST_F(ProgramRows, EveryGraphOfALargeRotationHasItsSteps) {
  ASSERT_EQ(measure(kOnce + Arguments{"--benchmark_filter=Step"}, {"start", "rotate:200"}).status,
            0);
  EXPECT_EQ(sample("Step/graph:all").at("iterations"), 200 * 4);
}

TEST_F(ProgramRows, AGraphThatGetsAnOldHandleHasItsOwnLaunches) {
  ASSERT_EQ(measure(kOnce, {"start", "graph:1", "launch:50", "graph:2", "launch:20"},
                    "cuGraphInstantiate=return:-1")
                .status,
            0);
  EXPECT_EQ(sample("LaunchCall/graph:1").at("launches"), 50);
  EXPECT_EQ(sample("LaunchCall/graph:2").at("launches"), 20);
  EXPECT_EQ(sample("Step/graph:2").at("iterations"), 18);
}

TEST_F(ProgramRows, AStepIsWallTimeWithOrWithoutARange) {
  for (const Arguments& flags : {Arguments{}, Arguments{"--step=decode"}}) {
    scratch.write("arrivals", "");
    const Finished finished =
        measure(kOnce + flags, {"start", "graph:1", "range:decode", "launch:10"},
                "cuGraphInstantiate=sleep:300;cuStreamSynchronize=sleep:100@15");
    EXPECT_EQ(sample("Step").at("iterations"), 10);
    EXPECT_THAT(milliseconds("Steady"),
                AllOf(testing::Ge(100), testing::Lt(milliseconds("Total") - 300)));
    EXPECT_NEAR(milliseconds("Step"), milliseconds("Steady") / 10, 1e-6);
    EXPECT_EQ(finished.status, 0);
  }
}

TEST_F(ProgramRows, ARangeInsideOneOfItsNameIsNoFurtherStep) {
  EXPECT_EQ(
      measure(kOnce + Arguments{"--step=a"}, {"start", "graph:1", "range:a", "nest:a", "launch:10"})
          .status,
      0);
  EXPECT_EQ(sample("Step").at("iterations"), 10);
}

TEST_F(ProgramRows, AProgramWithNoLoopOrWithoutTheRangeHasNoStep) {
  EXPECT_THAT(measure(kOnce, {"start", "graph:1", "launch:2"}).out, HasSubstr("no loop was found"));
  EXPECT_EQ(outcomes("Program/Step/profiler:none"), "");
  EXPECT_THAT(
      measure(kOnce + Arguments{"--step=decod"}, {"start", "graph:1", "range:decode", "launch:20"})
          .out,
      HasSubstr("no NVTX range named 'decod'"));
  EXPECT_EQ(outcomes("Program/Step/profiler:none"), "");
}

TEST_F(ProgramRows, AGraphThatIsBuiltAgainAndAgainIsOneGraph) {
  const Finished finished = measure(kOnce, {"start", "rebuild:400"});
  EXPECT_EQ(sample("Instantiate/graph:1").at("iterations"), 400);
  EXPECT_EQ(sample("Instantiate/graph:1").at("graph_name"),
            "1 x secret, 1 other node, up to 6 blocks");
  EXPECT_EQ(outcomes("Program/Instantiate/graph:2/profiler:none"), "");
  EXPECT_THAT(finished.out, HasSubstr("built 400 times"));
}

TEST_F(ProgramRows, RoundsKnowAGraphByItsContent) {
  const std::string swapping =
      R"(if mkdir "$1"; then set 3 40; else rmdir "$1"; set 40 3; fi; exec "$0" start graph:$1 graph:$2)";
  ASSERT_EQ(run({kUseFakeDriver, "--profilers=none", "--", "sh", "-c", swapping, kGraphProgram,
                 scratch.path("odd")})
                .status,
            0);
  for (const Json& row : rows("Program/Instantiate/graph:2/profiler:none"))
    EXPECT_EQ(row.at("kernel_nodes"), 40);
  EXPECT_NE(sample("Instantiate/graph:1").at("fingerprint"),
            sample("Instantiate/graph:2").at("fingerprint"));
}

TEST_F(ProgramRows, ManyRanksWithManyGraphsHaveRowsOnlyForTheSlowest) {
  ASSERT_EQ(
      run(kOnce + Arguments{kUseFakeDriver, "--", "env", "-u", "FAKE_LOG", "sh", "-c",
                            R"("$0" "$@" & "$0" "$@"; wait)", kGraphProgram, "start", "graphs:129"})
          .status,
      0);
  EXPECT_EQ(outcomes("Program/Instantiate/graph:129/profiler:none"), ".");
  EXPECT_EQ(outcomes("Program/Instantiate/graph:all/rank:1/profiler:none"), ".");
  EXPECT_EQ(outcomes("Program/Instantiate/graph:1/rank:1/profiler:none"), "");
}

TEST_F(ProgramRows, PhasesOnConcurrentThreadsCountOnce) {
  ASSERT_EQ(measure(kOnce, {"init", "contexts:8"}, "cuDevicePrimaryCtxRetain=sleep:200").status, 0);
  EXPECT_THAT(milliseconds("Context"), AllOf(testing::Ge(200), testing::Le(milliseconds("Total"))));
}

TEST_F(ProgramRows, WideNamesAndADomainThatIsCreatedTwiceKeepTheirRanges) {
  ASSERT_EQ(measure(kOnce, {"start", "names"}).status, 0);
  for (const std::string name : {"caf\u00e9", "\u6b65", "mine:twice"})
    EXPECT_EQ(outcomes("Program/Range/name:" + name + "/profiler:none"), ".") << name;
}

TEST_F(ProgramRows, TheStateNoneLoadsNoCuptiAndNeverSynchronizes) {
  ASSERT_EQ(measure(kOnce, {"start", "graph:1", "launch:70"}).status, 0);
  EXPECT_EQ(arrivals("cuStreamSynchronize").size(), 2 * 70);
  EXPECT_THAT(arrivals("cuCtxSynchronize"), IsEmpty());
  EXPECT_THAT(arrivals("cuptiActivityEnable"), IsEmpty());
  EXPECT_EQ(context("cupti_library"), "(absent)");
}

TEST_F(ProgramRows, FunctionsThatAreLookedUpAreWatchedInTheirOwnStream) {
  ASSERT_EQ(measure(kOnce, {"start", "graph:1", "lookup:2", "launch:5"}).status, 0);
  EXPECT_EQ(sample("LaunchCall/graph:1").at("launches"), 5);
  EXPECT_THAT(arrivals("cuGraphLaunch"), IsEmpty());
  EXPECT_THAT(arrivals("event"), IsEmpty());
  EXPECT_THAT(arrivals("per_thread_event"), Not(IsEmpty()));
}

TEST_F(ProgramRows, CapturesInAnotherThreadSurvive) {
  const Finished finished =
      run(Arguments{kUseFakeDriver, "--profilers=none", "--", "env", "-u", "FAKE_LOG",
                    kGraphProgram, "start", "graph:1", "captures:20000"});
  EXPECT_EQ(finished.status, 0) << finished.out;
  EXPECT_EQ(sample("LaunchCall/graph:1").at("launches"), 20000);
}

TEST_F(ProgramRows, ThousandsOfGraphsGiveAShortSummaryAndWholeTotals) {
  const Finished finished =
      run(kOnce + Arguments{kUseFakeDriver, "--", "env", "-u", "FAKE_LOG", kGraphProgram, "start",
                            "graphs:1500", "launch:50000", "graphs:600"});
  ASSERT_EQ(finished.status, 0);
  EXPECT_EQ(sample("Instantiate/graph:all").at("graphs"), 2100);
  EXPECT_EQ(sample("LaunchCall/graph:all").at("launches"), 54200);
  EXPECT_EQ(sample("Instantiate/graph:rest").at("iterations"), 52);
  EXPECT_LT(std::ranges::count(finished.out, '\n'), 100);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("\n  1500 "), HasSubstr("after the first 2048")));
}

TEST_F(ProgramRows, NamesOfRangesStayApartAndStayText) {
  const std::string long_name(300, 'x');
  ASSERT_EQ(measure(kOnce, {"start", "graph:1", "range:a/rank:0", "launch:1", "range:\x1b\xff",
                            "launch:2", "range:" + long_name + "1", "launch:1",
                            "range:" + long_name + "2", "launch:1"})
                .status,
            0);
  EXPECT_EQ(sample(R"(Range/name:a\x2frank:0)").at("iterations"), 1);
  EXPECT_EQ(sample(R"(Range/name:\x1b\xff)").at("iterations"), 2);
  EXPECT_EQ(std::ranges::count_if(results().at("benchmarks"),
                                  [](const Json& row) {
                                    return row.at("name").get<std::string>().starts_with(
                                        "Program/Range/name:xxx");
                                  }),
            2);
}

TEST_F(ProgramRows, RanksHaveTheirLaunchersNumbersAndTheStragglerIsNamed) {
  const std::string launcher =
      R"("$0" init; RANK=7 FAKE_SCRIPT=cuGraphLaunch=sleep:30 "$0" "$@" & RANK=2 "$0" "$@"; wait)";
  const Finished finished = run(kOnce + Arguments{kUseFakeDriver, "--", "sh", "-c", launcher,
                                                  kGraphProgram, "start", "graph:1", "launch:20"});
  ASSERT_EQ(finished.status, 0);
  EXPECT_GE(milliseconds("LaunchCall/graph:1/rank:7"), 30);
  EXPECT_LT(milliseconds("LaunchCall/graph:1/rank:2"), 30);
  EXPECT_EQ(sample("LaunchCall/graph:1").at("slowest_rank"), 7);
  EXPECT_THAT(finished.out, HasSubstr("The straggler is rank 7"));
}

TEST_F(ProgramRows, AForkedChildHasALogOfItsOwn) {
  ASSERT_EQ(measure(kOnce, {"init", "fork", "start", "graph:1", "launch:2"}).status, 0);
  for (const std::string rank : {"0", "1"})
    EXPECT_EQ(sample("Instantiate/graph:all/rank:" + rank).at("launches"), 2);
}

TEST_F(ProgramRows, TheProgramKeepsItsSurroundingsAndGetsTheFlagsOfTheSetUp) {
  const std::string script =
      R"(echo "$HOME|$PWD|$BENCHMARK_X|$ADDED|${CUDA_VISIBLE_DEVICES-all}|$1" >"$HOME/seen"; exec "$0" start)";
  const auto seen_with = [&](const Arguments& flags) {
    EXPECT_EQ(run(kOnce + flags +
                      Arguments{kUseFakeDriver, "--env=ADDED=1", "--", "sh", "-c", script,
                                kGraphProgram, "--help; $x"},
                  "", {{"HOME", scratch.path()}, {"BENCHMARK_X", "2"}, {"FAKE_GPUS", "2"}})
                  .status,
              0);
    return scratch.read("seen");
  };
  const std::string own = scratch.path() + "|" + std::filesystem::current_path().string() + "|2|1|";
  EXPECT_EQ(seen_with({}), own + "all|--help; $x\n");
  EXPECT_EQ(seen_with({"--device=1"}), own + "1|--help; $x\n");
  EXPECT_EQ(context("gpu_pci_address"), "0000:50:00.0");
}

TEST_F(ProgramRows, AFilterChoosesAmongRowsThatOnlyTheRunShows) {
  const Arguments steps = {"start", "graph:1", "launch:2"};
  EXPECT_EQ(measure(kOnce + Arguments{"--benchmark_filter=LaunchCall"}, steps).status, 0);
  EXPECT_EQ(outcomes("Program/LaunchCall/graph:1/profiler:none"), ".");
  EXPECT_EQ(outcomes("Program/cuInit/profiler:none"), "");
  const Finished finished = measure(kOnce + Arguments{"--benchmark_filter=Lunch"}, steps);
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("no row of the program matches"));
}

}  // namespace
}  // namespace graphbench::test
