// The tap reaches every process, and looks like the driver that it stands for.
#include "model/driver_functions.h"
#include "support/strings.h"
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

class TapLoading : public UserProgramTest {
 protected:
  [[nodiscard]] Finished in_shell(const std::string& line, const std::string& script = "") const {
    return run({kUseFakeDriver, "--profilers=none", "--", "sh", "-c", line, GRAPHBENCH_FAKES,
                scratch.path()},
               script);
  }
};

TEST_F(TapLoading, AProgramThatChoosesItsOwnDriverIsTracedInEveryRun) {
  for (const std::string worker :
       {R"("$0/rpath_program")", R"("$0/loading_program" "$0/driver/libcuda.so.1")",
        R"(LD_LIBRARY_PATH="$0/driver" "$0/fake_program")",
        R"(LD_LIBRARY_PATH="$0/driver:$LD_LIBRARY_PATH" "$0/fake_program")"}) {
    EXPECT_EQ(in_shell(R"("$0/graph_program" init && )" + worker).status, 0) << worker;
    EXPECT_EQ(outcomes("Program/Context/profiler:none"), "...") << worker;
  }
}

TEST_F(TapLoading, ItKeepsTheDriverThatItChoseUnlessTheUserChoseOne) {
  const std::string own = scratch.path("compat/libcuda.so.1");
  std::filesystem::create_directory(scratch.path("compat"));
  std::filesystem::copy_file(GRAPHBENCH_FAKES "/driver/libcuda.so.1", own);
  const Arguments program = {"--profilers=none", "--", GRAPHBENCH_FAKES "/loading_program", own};
  ASSERT_EQ(run(program, "", {{"LD_LIBRARY_PATH", GRAPHBENCH_FAKES "/driver"}}).status, 0);
  EXPECT_EQ(context("driver_library"), own);
  ASSERT_EQ(run(Arguments{kUseFakeDriver} + program).status, 0);
  EXPECT_THAT(context("driver_library"), HasSubstr(GRAPHBENCH_FAKES));
}

TEST_F(TapLoading, OnlyTheFirstRunOfAnOrdinaryProgramHasTheRedirector) {
  ASSERT_EQ(
      in_shell(R"(echo "${LD_AUDIT:+audited}." >>"$1/seen"; "$0/graph_program" start)").status, 0);
  EXPECT_EQ(scratch.read("seen"), "audited.\n.\n.\n.\n");
}

TEST_F(TapLoading, AWorkerThatStillBypassesItIsNamedAndNothingPasses) {
  const Finished finished =
      in_shell(R"("$0/graph_program" init; env -i FAKE_SCRIPT=work=sleep:1500 "$0/rpath_program")");
  EXPECT_EQ(finished.status, 4);
  EXPECT_THAT(finished.out, HasSubstr("'rpath_program' loaded the driver and bypassed the tap"));
}

TEST_F(TapLoading, ItHasNoFunctionThatTheDriverLacks) {
  EXPECT_EQ(measure({"--profilers=none"},
                    {"lacks:cuCtxSynchronize_v3", "lacks:cuMemAllocManaged", "start"})
                .status,
            0);
  EXPECT_EQ(measure({"--profilers=none"}, {"lacks:cuGraphLaunch", "start"}).status, 1);
}

TEST_F(TapLoading, ALinkerFindsTheRealDriver) {
  EXPECT_EQ(in_shell(R"(for name in libcuda.so libcuda.so.1; do
      cmp "${LD_LIBRARY_PATH%%:*}/$name" "$0/driver/libcuda.so.1" || exit; done; "$0/graph_program" start)")
                .status,
            0);
}

#ifdef GRAPHBENCH_HAS_TAP_THREADS
TEST_F(TapLoading, HundredsOfThreadsHaveNoRaceAndLoseNoEvent) {
  constexpr const char* kTapInThreads = GRAPHBENCH_TESTS "/libgraphbench-tap.so-in-threads";
  // ThreadSanitizer needs fixed addresses, and cannot run under LD_AUDIT.
  const Finished finished =
      run({kUseFakeDriver, "--profilers=none", "--benchmark_repetitions=1", "--", "env",
           "-uFAKE_LOG", "-uLD_AUDIT", "setarch", "-R", kTapInThreads});
  ASSERT_EQ(finished.status, 0) << finished.out;
  EXPECT_EQ(sample("Instantiate/graph:all").at("iterations"), 1 + 300 * 2);
  EXPECT_EQ(sample("LaunchCall/graph:1").at("launches"), 300 * 20);
  EXPECT_EQ(sample("LaunchCall/graph:all").at("launches"), 300 * 40);
}
#endif

TEST_F(TapLoading, ItExportsEveryVersionOfAWatchedFunction) {
  const auto symbols_of = [](const std::string& library) {
    return split(
        run_program({"nm", "--dynamic", "--defined-only", "--format=just-symbols", library}).out,
        '\n');
  };
  const std::vector<std::string> ours = symbols_of(GRAPHBENCH_BIN "/libgraphbench-tap.so");
  int checked = 0;
  for (const std::string& symbol : symbols_of(GRAPHBENCH_DRIVER_STUB)) {
    if (find_function_id(symbol.substr(0, symbol.find('_'))) == 0) continue;
    ++checked;
    EXPECT_THAT(ours, Contains(symbol)) << symbol;
  }
  EXPECT_GT(checked, 150);
}

}  // namespace
}  // namespace graphbench::test
