// The launcher, on a tiny project that stands in for ours.
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProject = R"(
cmake_minimum_required(VERSION 3.25)
project(tiny CXX)
if(EXISTS ${PROJECT_SOURCE_DIR}/lacks AND NOT GRAPHBENCH_CUDA STREQUAL OFF)
  file(COPY_FILE lacks ${PROJECT_BINARY_DIR}/missing-dependencies.txt)
  message(FATAL_ERROR missing)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_executable(graphbench bench/main.cpp)
add_custom_target(suite DEPENDS graphbench)
add_custom_target(programs COMMAND ${CMAKE_COMMAND} -E touch tap DEPENDS graphbench)
)";

class Launcher : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"graphbench", "tools", "CMakePresets.json", "environment.yml"}) {
      fs::copy(fs::path(GRAPHBENCH_SOURCE) / name, checkout.path(name));
    }
    for (const char* folder : {"analysis", "cmake", "kernels", "model", "recordings", "support"}) {
      fs::create_directory(checkout.path(folder));
    }
    checkout.write("CMakeLists.txt", kProject);
    checkout.write("bench/cli/analysis/compare_command.cpp", "");
    make_it_print("one");
    // Whatever the launcher decides, nothing is really installed.
    stub("sudo", R"(if [ "$1" != -n ]; then exec "$@"; fi)");
    stub("apt-get", R"(echo "apt-get $*"; if [ "$1" = install ]; then rm lacks; fi)");
    stub("micromamba", R"(echo "micromamba $1"; exit 1)");
  }

  void stub(const std::string& name, const std::string& body) {
    fs::permissions(checkout.write("stubs/" + name, "#!/bin/sh\n" + body), fs::perms::owner_all);
  }

  void make_it_print(const std::string& word) {
    checkout.write("bench/main.cpp",
                   "#include <cstdio>\nint main() { std::puts(\"" + word + "\"); }");
  }

  Finished launch(const Arguments& arguments = {}, const std::string& install = "auto") {
    const std::string path = checkout.path("stubs") + ":" + std::getenv("PATH");
    return run_program(
        Arguments{checkout.path("graphbench")} + arguments,
        {{"PATH", path}, {"GRAPHBENCH_PRESET", "release"}, {"GRAPHBENCH_INSTALL", install}});
  }

  [[nodiscard]] std::string log() const { return checkout.read("build/release.log"); }

  Scratch checkout;
};

TEST_F(Launcher, BuildsOnceAndNeverRunsStaleCode) {
  const Finished first = launch();
  EXPECT_EQ(first.out, "one\n");
  EXPECT_EQ(first.err, "graphbench: building the release preset\n");
  EXPECT_THAT(log(), HasSubstr("main.cpp"));
  EXPECT_EQ(launch().err, "");
  make_it_print("two");
  EXPECT_EQ(launch().out, "two\n");

  make_it_print("old");
  const std::string source = checkout.path("bench/main.cpp");
  fs::last_write_time(source, fs::last_write_time(source) - std::chrono::hours(24));
  EXPECT_EQ(launch().out, "old\n");

  make_it_print("\"");
  const Finished broken = launch();
  EXPECT_EQ(broken.status, 2);
  EXPECT_EQ(broken.out, "");
  EXPECT_THAT(broken.err, AllOf(HasSubstr("main.cpp:2:"), HasSubstr("build/release.log")));
}

TEST_F(Launcher, BuildsTheTapOnlyForACommandThatMayNeedIt) {
  const std::string tap = checkout.path("build/release/tap");
  for (const Arguments& arguments : {Arguments{"--brief", "--", "true"}, Arguments{"ab"}}) {
    make_it_print(arguments.front());
    EXPECT_EQ(launch({"--benchmark_filter=Init"}).status, 0);
    EXPECT_EQ(launch({"compare", "a", "b"}).err, "");
    EXPECT_FALSE(fs::exists(tap));
    EXPECT_EQ(launch(arguments).status, 0);
    EXPECT_TRUE(fs::remove(tap));
    EXPECT_EQ(launch(arguments).err + launch().err, "");
  }
}

TEST_F(Launcher, AnalysisCommandsSetUpNoCudaBuild) {
  EXPECT_EQ(launch({"compare", "a", "b"}).status, 0);
  EXPECT_TRUE(fs::exists(checkout.path("build/analysis")));
  EXPECT_FALSE(fs::exists(checkout.path("build/release")));

  // Nor do they repair one whose toolkit has gone.
  EXPECT_EQ(launch().status, 0);
  make_it_print("two");
  checkout.write("lacks", "CUDAToolkit");
  const Finished finished = launch({"compare", "a", "b"});
  EXPECT_EQ(finished.out, "two\n");
  EXPECT_THAT(finished.err, Not(HasSubstr("micromamba create")));
}

TEST_F(Launcher, SaysWhatItInstalls) {
  checkout.write("lacks", "fmt GTest");
  const Finished refused = launch({}, "never");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, Not(HasSubstr("apt-get")));

  const Finished finished = launch();
  EXPECT_EQ(finished.out, "one\n");
  EXPECT_THAT(finished.err,
              AllOf(HasSubstr("installing Debian packages: libfmt-dev libgtest-dev libgmock-dev"),
                    Not(HasSubstr("apt-get"))));
  EXPECT_THAT(log(), HasSubstr("apt-get install"));
}

TEST_F(Launcher, TakesAMissingToolkitFromCondaForge) {
  checkout.write("lacks", "fmt CUDAToolkit");
  const Finished finished = launch();
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("cuda-version=12.9"), HasSubstr("micromamba create"),
                                  Not(HasSubstr("apt-get"))));
}

}  // namespace
}  // namespace graphbench::test
