// Workers under nsys, ncu and compute-sanitizer, with stand-ins for the tools.
#include <csignal>

#include "bench/tools/discovery.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

namespace fs = std::filesystem;

std::string row(const std::string& which, const std::string& state) {
  return "Traced/" + which + "/profiler:" + state;
}

class Tools : public RunTest {
 protected:
  void SetUp() override { fs::create_directory(scratch.path("tmp 100%")); }

  void TearDown() override {
    RunTest::TearDown();
    EXPECT_TRUE(eventually([&] { return fs::is_empty(scratch.path("tmp 100%")); }))
        << "a temporary file was left";
  }

  [[nodiscard]] Environment machine(const std::string& path = GRAPHBENCH_FAKES "/tools") const {
    return {{"PATH", path},
            {"TMPDIR", scratch.path("tmp 100%")},
            {"FAKE_CALLS", scratch.path("calls")}};
  }

  [[nodiscard]] static Arguments under(const std::string& state) {
    return {kUseScriptedWorker, "--benchmark_repetitions=1", "--profilers=" + state};
  }

  [[nodiscard]] Finished run_under(const std::string& state, const std::string& script = "",
                                   const Arguments& more = {}) const {
    return run(under(state) + more, script, machine());
  }
};

class EachTool : public Tools, public testing::WithParamInterface<std::string> {
 protected:
  [[nodiscard]] std::string both_outcomes() const {
    return outcomes(row("A", GetParam())) + outcomes(row("B", GetParam()));
  }
};

INSTANTIATE_TEST_SUITE_P(Wrapper, EachTool, testing::Values("nsys-node", "ncu", "sanitizer"));

TEST_P(EachTool, ACrashIsNamedByItsSignalAndSparesTheOtherRow) {
  EXPECT_EQ(run_under(GetParam(), GetParam() == "nsys-node" ? "Traced/B=segv" : "Traced/B=raise:11")
                .status,
            1);
  EXPECT_EQ(both_outcomes(), ".F");
  const Json failed = rows(row("B", GetParam())).at(0);
  EXPECT_EQ(failed.at("error_message"), "crashed in phase Measure: SIGSEGV");
#ifndef __SANITIZE_ADDRESS__  // whose report comes after them
  EXPECT_THAT(failed.at("error_stderr"), HasSubstr("last words"));
#endif
}

TEST_P(EachTool, AHungWorkerIsDescribedAndKilled) {
  EXPECT_EQ(
      run_under(GetParam(), "Traced/A=orphan;Traced/A=spin_user:60000", {"--timeout=2"}).status, 1);
  EXPECT_EQ(both_outcomes(), "F.");
  EXPECT_THAT(first_error(row("A", GetParam())),
              HasSubstr("hung in phase Measure: timed out after 2.00 s, burning user CPU"));
  EXPECT_EQ(arrivals("export").size(), 2);  // the tool got to save its trace
}

TEST_P(EachTool, AHungToolIsKilled) {
  EXPECT_EQ(
      run_under(GetParam(), "export=hang", {"--timeout=1", "--benchmark_filter=Traced/A"}).status,
      1);
  EXPECT_THAT(first_error(row("A", GetParam())), HasSubstr("hung in phase Exit"));
}

TEST_P(EachTool, AToolThatNeverStartsItsTargetIsNoSuccess) {
  EXPECT_EQ(run_under(GetParam(), "tool=exit:0").status, 1);
  EXPECT_EQ(both_outcomes(), "FF");
}

TEST_P(EachTool, ADeadProfilerGivesNoTime) {
  for (const char* script : {"trace=return:1", "trace=return:2"}) {
    EXPECT_EQ(run_under(GetParam(), script).status, 1);
    EXPECT_EQ(both_outcomes(), "FF");
    EXPECT_THAT(first_error(row("A", GetParam())), HasSubstr("in phase Proof"));
  }
}

TEST_P(EachTool, NothingStaysAfterASignalToGraphbench) {
  for (const int signal : {SIGINT, SIGKILL}) {
    scratch.write("arrivals", "");
    Environment all = machine();
    all.merge(variables("Traced/A=hang"));
    Program program(command(under(GetParam())), all);
    ASSERT_TRUE(eventually([&] { return !arrivals("Traced/A").empty(); }));
    ASSERT_EQ(kill(program.pid(), signal), 0);
    EXPECT_EQ(program.wait().status, signal == SIGINT ? 130 : -SIGKILL);
    TearDown();
  }
}

TEST_F(Tools, TheFilesOfAKilledNsysAreRemovedAndNoOthers) {
  const std::string left = scratch.write("injection_config_1a2b", "");
  const std::string other = scratch.write("notes", "");
  const Arguments flags = {"--timeout=1", "--env=QUADD_CUDA_CONFIG=" + left,
                           "--env=QUADD_INJECTION_CONFIG=" + other};
  EXPECT_EQ(run_under("nsys-node", "export=hang", flags).status, 1);
  EXPECT_FALSE(fs::exists(left));
  EXPECT_TRUE(fs::exists(other));
}

TEST_F(Tools, RowsLostWithATraceAreMeasuredOnceMoreHoweverManyLaterOnesFail) {
  EXPECT_EQ(run_under("nsys-node", "Traced/B=return:1;Traced/C=return:1", {"--suite=full"}).status,
            1);
  for (const auto& [which, expected] : {std::pair("A", "."), {"B", "F"}, {"C", "F"}})
    EXPECT_EQ(outcomes(row(which, "nsys-node")), expected);
  EXPECT_EQ(arrivals("Traced/A").size(), 2);
}

TEST_F(Tools, ThreeGpuFaultsInAnyOfItsRowsStopAnNsysState) {
  const Finished finished = run({kUseScriptedWorker, "--profilers=nsys-node,none",
                                 "--benchmark_repetitions=4", "--benchmark_filter=Traced|Graph/A"},
                                "Traced/A=return:6@1;Traced/B=return:6", machine());
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(outcomes(row("A", "nsys-node")), "F.");
  EXPECT_EQ(outcomes(row("B", "nsys-node")), "FF");
  EXPECT_EQ(outcomes("Graph/A/profiler:none"), "....");
  EXPECT_THAT(finished.out, HasSubstr("the state nsys-node was stopped after 3 GPU faults"));
}

TEST_F(Tools, EachShowsWhatItRecorded) {
  const Finished finished = run_under("all", "", {"--benchmark_filter=Traced"});
  ASSERT_EQ(finished.status, 0) << finished.out;
  EXPECT_EQ(rows(row("B", "nsys-node")).at(0).at("kernel_records"), 5);
  EXPECT_EQ(rows(row("B", "nsys-node")).at(0).at("expected_kernel_records"), 5);
  EXPECT_EQ(rows(row("B", "ncu")).at(0).at("profiled_launches"), 1);
  EXPECT_EQ(rows(row("B", "sanitizer")).at(0).at("sanitizer_errors"), 0);
  EXPECT_EQ(context("nsys_version"), "2031.4.1");
  EXPECT_THAT(finished.out, HasSubstr("survived"));
  EXPECT_THAT(scratch.read("calls"),
              AllOf(HasSubstr("--clock-control none"), HasSubstr("--cuda-graph-trace=graph"),
                    HasSubstr("--cuda-graph-trace=node")));
}

TEST_F(Tools, ARawStreamCountsOnlyIfItNamesOurKernel) {
  EXPECT_EQ(run_under("nsys-node", "trace=return:3").status, 0);
  EXPECT_EQ(rows(row("A", "nsys-node")).at(0).at("marker_records"), 1);
  const Finished unproved = run_under("nsys-node", "trace=return:4");
  EXPECT_EQ(unproved.status, 4);
  EXPECT_THAT(unproved.out, HasSubstr("libdw.so.1"));
}

TEST_F(Tools, TheSanitizersFindingsFailTheRow) {
  EXPECT_EQ(run_under("sanitizer", "trace=return:5").status, 1);
  EXPECT_THAT(first_error(row("A", "sanitizer")), HasSubstr("found 2 errors"));
  EXPECT_THAT(rows(row("A", "sanitizer")).at(0).at("error_stderr"),
              HasSubstr("Invalid __global__ write"));
}

TEST_F(Tools, NcuThatCannotHaveTheCountersOrItsLockIsASkip) {
  for (const auto& [script, reason] : {std::pair{"trace=return:6", "ERR_NVGPUCTRPERM"},
                                       {"trace=return:7", "DCGM"},
                                       {"trace=return:8", "its lock"}}) {
    EXPECT_EQ(run_under("ncu,none", script).status, 0);
    EXPECT_THAT(rows(row("A", "ncu")).at(0).at("skip_message"), HasSubstr(reason));
  }
  EXPECT_THAT(scratch.read("calls"), HasSubstr("in " + scratch.path("tmp 100%") + " "));
}

TEST_F(Tools, NsysSaysWhichWayItTraced) {
  ASSERT_EQ(run_under("nsys-node").status, 0);
  EXPECT_EQ(context("nsys_trace"), "hardware");
}

TEST_F(Tools, TracesAreKeptOnRequestAndNeverOverwritten) {
  for (int i = 0; i < 2; ++i) {
    ASSERT_EQ(
        run_under("nsys-graph,ncu", "", {"--keep-traces=" + scratch.path("kept/here")}).status, 0);
  }
  EXPECT_FALSE(fs::is_empty(scratch.path("kept/here/nsys-graph.2")));
  EXPECT_THAT(scratch.read("kept/here/Traced_B_profiler_ncu.1/ncu.log"), HasSubstr("Profiling"));

  EXPECT_THAT(run_under("none", "", {"--keep-traces=" + scratch.path("kept")}).err,
              HasSubstr("none of them"));
  EXPECT_EQ(run_under("ncu", "", {"--keep-traces=" + scratch.path("calls/x")}).status, 2);
}

TEST_F(Tools, AKeptTraceThatIsNoReportSaysSo) {
  const Arguments keep = {"--keep-traces=" + scratch.path("kept")};
  EXPECT_THAT(run_under("nsys-graph", "", keep).out, Not(HasSubstr("QdstrmImporter")));
  EXPECT_THAT(run_under("nsys-graph", "trace=return:3", keep).out, HasSubstr("QdstrmImporter"));
}

TEST_F(Tools, AnAbsentToolIsASkipUnlessItIsNamed) {
  Environment bare = machine();
  bare.merge(own_environment());
  if (runner::tool_candidates(runner::kNcuTool, bare).size() > 1)
    GTEST_SKIP() << "a real ncu is installed";
  const std::string broken = "version=return:1";
  EXPECT_EQ(run_under("all", broken, {"--benchmark_filter=Graph/A|ncu"}).status, 0);
  EXPECT_THAT(rows(row("A", "ncu")).at(0).at("skip_message"), HasSubstr("--ncu=FILE"));

  scratch.write("results.json", "earlier");
  const Finished named = run_under("ncu", broken);
  EXPECT_EQ(named.status, 2);
  EXPECT_THAT(named.err, HasSubstr("--profilers=ncu: no working ncu"));
  EXPECT_EQ(scratch.read("results.json"), "earlier");
}

TEST_F(Tools, AFlagNamesTheTool) {
  EXPECT_EQ(
      run(under("ncu") + Arguments{"--ncu=" GRAPHBENCH_FAKES "/tools/ncu"}, "", machine("/nowhere"))
          .status,
      0);
  EXPECT_THAT(run_under("ncu", "", {"--ncu=/nowhere/ncu"}).err,
              HasSubstr("--ncu: cannot use /nowhere/ncu"));
}

TEST_F(Tools, AreFoundInAToolkitAndInNsightComputesFolder) {
  const auto install = [&](const std::string& name) {
    fs::permissions(scratch.write(name, ""), fs::perms::owner_all);
    return fs::canonical(scratch.path(name));
  };
  const fs::path sanitizer = install("cuda/compute-sanitizer/compute-sanitizer");
  install("cuda/nsight-compute-2024.1/ncu");
  const fs::path newer_ncu = install("cuda/nsight-compute-2025.3/ncu");
  const fs::path nsys = install("cuda/nsight-compute-2025.3/host/target-linux-x64/nsys");
  const Environment toolkit = {{"CUDA_HOME", scratch.path("cuda")}};
  EXPECT_THAT(runner::tool_candidates(runner::kSanitizerTool, toolkit), Contains(sanitizer));
  EXPECT_THAT(runner::tool_candidates(runner::kNcuTool, toolkit), Contains(newer_ncu));

  fs::create_directory(scratch.path("bin"));
  fs::create_symlink(newer_ncu, scratch.path("bin/ncu"));
  const Environment path = {{"PATH", scratch.path("bin")}};
  EXPECT_EQ(runner::tool_candidates(runner::kNcuTool, path).front(), newer_ncu);
  EXPECT_THAT(runner::tool_candidates(runner::kNsysTool, path), Contains(nsys));
}

/// The real nsys runs with no GPU.
class RealNsys : public Tools {
 protected:
  void SetUp() override {
    Tools::SetUp();
    if (runner::tool_candidates(runner::kNsysTool, own_environment()).empty())
      GTEST_SKIP() << "nsys is not installed";
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "AddressSanitizer refuses the libraries that nsys preloads";
#endif
  }

  [[nodiscard]] std::string error_after(const std::string& script) const {
    const Arguments flags =
        under("nsys-node") + Arguments{"--benchmark_filter=Traced/A", "--timeout=8"};
    EXPECT_EQ(run(flags, script, {{"TMPDIR", scratch.path("tmp 100%")}}).status, 1);
    return first_error(row("A", "nsys-node"));
  }
};

TEST_F(RealNsys, ACrashAndAHangAreToldApart) {
  EXPECT_EQ(error_after("Traced/A=abort"), "crashed in phase Measure: SIGABRT");
  EXPECT_THAT(error_after("Traced/A=hang"), HasSubstr("hung in phase Measure"));
}

}  // namespace
}  // namespace graphbench::test
