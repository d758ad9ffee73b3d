// doctor on a real GPU, which has to be healthy.
#include "tests/gpu/needs_gpu.h"

namespace graphbench::test {
namespace {

class GpuDoctor : public NeedsGpu {
 protected:
  static Json examine(const Arguments& flags) {
    return Json::parse(run_program(Arguments{kGraphbench, "doctor", "--format=json"} + flags).out);
  }
};

TEST_F(GpuDoctor, FindsNothingAndReadsTheGpu) {
  const Json report = examine({});
  EXPECT_EQ(report.at("verdict"), "healthy") << report.at("findings");
  EXPECT_TRUE(report.at("machine").at("gpus").at(0).contains("gpu_persistence"));
}

TEST_F(GpuDoctor, TheQuickCheckRunsAGraph) {
  const Json report = examine({"--quick"});
  EXPECT_EQ(report.at("verdict"), "healthy") << report;
  EXPECT_EQ(report.at("gpus").at(0).at("state"), "healthy") << report;
}

TEST_F(GpuDoctor, NamesTooManyConnections) {
  EXPECT_EQ(examine({"--env=CUDA_DEVICE_MAX_CONNECTIONS=32"}).at("findings").at(0).at("cause"),
            "connections");
}

TEST_F(GpuDoctor, NamesAColdJitAndSeesEveryPhaseOfTheProgram) {
  const Json report = examine(
      {"--env=CUDA_CACHE_PATH=" + scratch.path("cache"), "--", GRAPHBENCH_TESTS "/ptx_only"});
  EXPECT_EQ(report.at("findings").at(0).at("cause"), "jit");
  EXPECT_THAT(report.at("findings").at(0).at("evidence").dump(),
              HasSubstr("with CUDA_DISABLE_PTX_JIT=1 it fails"));
  for (const Json& phase : report.at("phases"))
    EXPECT_TRUE(phase.at("seconds").is_number()) << phase;
}

}  // namespace
}  // namespace graphbench::test
