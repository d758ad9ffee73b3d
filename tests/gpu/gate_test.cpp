// The verdict on a real GPU, with a real delay in one of the driver's calls.
#include <filesystem>

#include "support/strings.h"
#include "tests/gpu/needs_gpu.h"

namespace graphbench::test {
namespace {

class GpuGate : public NeedsGpu {
 protected:
  static constexpr const char* kSlowed = "Graph/Instantiate/shape:chain/nodes:100/profiler:none";
  static constexpr const char* kDelayLibrary = GRAPHBENCH_TESTS "/libslow_instantiation.so";

  void SetUp() override {
    // The loader passes over a missing preload, which would look like a missed regression.
    ASSERT_TRUE(std::filesystem::exists(kDelayLibrary)) << kDelayLibrary;
    NeedsGpu::SetUp();
  }

  /// Both sides load the library, so that only the delay differs.
  static Arguments flags() {
    return {"--profilers=none", "--benchmark_filter=Graph/(Capture|Instantiate)/.*:100/",
            std::string("--env=LD_PRELOAD=") + kDelayLibrary};
  }

  static void expect_only_the_delay_caught(const Finished& finished) {
    ASSERT_EQ(finished.status, 1) << finished.out << finished.err;
    const Json rows = Json::parse(finished.out).at("benchmarks");
    EXPECT_EQ(rows.at(0).at("name"), kSlowed);
    EXPECT_EQ(rows.at(0).at("verdict"), "regressed");
    EXPECT_EQ(rows.at(1).at("gate"), "pass") << rows;
  }
};

TEST_F(GpuGate, OneRunASideNamesTheCountThatRose) {
  const std::string program = shell_quoted(GRAPHBENCH_TESTS "/wasteful_program");
  for (const auto& [fault, cause] : {std::pair{"eager", "outside graphs rose from 0 to 20 a step"},
                                     {"rebuild", "aptures of graphs rose"},
                                     {"failed_update", "ailed updates of graphs rose"},
                                     {"leak", "never freed rose"}}) {
    const std::string faulty = program + " " + fault;
    const Finished finished = run_program(
        {kGraphbench, "ab", faulty + " fixed", faulty, "--benchmark_filter=Count|Growth",
         "--benchmark_repetitions=1", "--benchmark_out=" + scratch.path()});
    EXPECT_EQ(finished.status, 1) << finished.err;
    EXPECT_THAT(finished.out, HasSubstr(cause));
  }
}

TEST_F(GpuGate, AbTakesTurnsAndCatchesADelayOfATenth) {
  expect_only_the_delay_caught(
      run_program(Arguments{kGraphbench, "ab", "--b=--env=SLOWDOWN_PERCENT=10", "--format=json",
                            "--benchmark_out=" + scratch.path("r.json")} +
                  flags()));
  EXPECT_EQ(Json::parse(scratch.read("r-b.json")).at("benchmarks").at(0).value("pair", 0.0), 1);
}

TEST_F(GpuGate, ASweepNamesTheFirstSetUpThatIsSlow) {
  const std::string setting = "--env=CUDA_DEVICE_MAX_CONNECTIONS=";
  const Finished finished =
      run_program({kGraphbench, "sweep", "--each=" + setting + "8", "--each=" + setting + "4",
                   "--each=" + setting + "32", "--benchmark_filter=Init/Context/profiler:none",
                   "--benchmark_repetitions=5", "--budget=0", "--format=json",
                   "--benchmark_out=" + scratch.path("sweep.json")});
  ASSERT_EQ(finished.status, 1) << finished.out << finished.err;
  EXPECT_EQ(Json::parse(finished.out).at("first_bad"), setting + "32");
}

// A smaller delay is not caught every time on a busy host.
TEST_F(GpuGate, TheControlsDoNotAbsorbADelayOfAHalf) {
  for (const std::string percent : {"0", "50"}) {
    ASSERT_EQ(run_program(Arguments{kGraphbench, "--env=SLOWDOWN_PERCENT=" + percent,
                                    "--benchmark_out=" + scratch.path(percent + ".json")} +
                          flags())
                  .status,
              0);
  }
  const Finished finished = run_program(
      {kGraphbench, "compare", "--format=json", scratch.path("0.json"), scratch.path("50.json")});
  expect_only_the_delay_caught(finished);
  EXPECT_TRUE(Json::parse(finished.out).at("benchmarks").at(0).at("host_ratio").is_number());
}

}  // namespace
}  // namespace graphbench::test
