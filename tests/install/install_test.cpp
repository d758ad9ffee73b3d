// The programs and libraries of an installation.
#include "tests/install/installed.h"

namespace graphbench::test {
namespace {

TEST_F(Installed, RunsWithItsOwnLibraries) {
  const Finished finished = run_program(
      {path("bin/graphbench"), kUseFakeDriver, "--benchmark_filter=Init/cuInit", "--profilers=none",
       "--benchmark_repetitions=1", "--benchmark_out=" + scratch.path("results.json")});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(context("executable"), path("bin/graphbench-worker"));
  EXPECT_EQ(context("gpu_probe"), "ok");
  EXPECT_EQ(run_program({path("bin/graphbench"), "doctor", kUseFakeDriver, kUseFakeCupti, "--",
                         kFakeProgram})
                .status,
            0);

  const Finished loader =
      run_program({path("bin/graphbench-worker"), "--supervised", "--catalogue"},
                  {{"LD_TRACE_LOADED_OBJECTS", "1"}});
  EXPECT_THAT(loader.out, AllOf(HasSubstr("libc.so"), Not(HasSubstr(GRAPHBENCH_BUILD)),
                                Not(HasSubstr("not found"))));
}

TEST_F(Installed, SearchesNoFolderOutsideItself) {
  for (const char* file : {"bin/graphbench", "bin/graphbench-probe", "bin/graphbench-start-control",
                           "bin/graphbench-worker", "lib/graphbench/libgraphbench-worker.so"}) {
    const Finished dynamic = run_program({GRAPHBENCH_READELF, "--dynamic", path(file)});
    EXPECT_THAT(dynamic.out, testing::ContainsRegex(R"(path: \[\$ORIGIN[^]:]*])")) << file;
  }
}

TEST_F(Installed, TheTapBringsNoLibraryIntoAProgram) {
  EXPECT_THAT(run_program({GRAPHBENCH_READELF, "--dynamic", path("bin/libgraphbench-tap.so")}).out,
              AllOf(HasSubstr("libgraphbench-driver.so"), Not(HasSubstr("path:")),
                    Not(HasSubstr("libstdc++")), Not(HasSubstr("libfmt"))));
}

TEST_F(Installed, GivesAUsersOwnGraphEveryStateAndTheBundledCupti) {
  const std::string build = prefix.path() / "build";
  cmake({"-S", path("share/graphbench/examples/own_graph"), "-B", build,
         "-DCMAKE_PREFIX_PATH=" + path(""),
         std::string("-DCMAKE_CUDA_COMPILER=") + GRAPHBENCH_NVCC});
  cmake({"--build", build});
  const Finished listing = run_program({path("bin/graphbench"), "--worker=" + build + "/own_graph",
                                        "--profilers=all", "--benchmark_list_tests"});
  for (const std::string state :
       {"none", "cupti-finalized", "cupti-late", "nsys-node", "sanitizer"}) {
    EXPECT_THAT(listing.out, HasSubstr("Mine/ThreeSteps/profiler:" + state + "\n")) << listing.err;
  }
  for (const std::string& worker : {build + "/own_graph", path("bin/graphbench-worker")}) {
    const Finished events = run_program(
        {"/bin/sh", "-c", R"("$0" --supervised --catalogue --profiler=cupti-kernel 3>&1)", worker});
    EXPECT_THAT(events.out, HasSubstr(path("lib/graphbench/libcupti.so")));
  }
}

}  // namespace
}  // namespace graphbench::test
