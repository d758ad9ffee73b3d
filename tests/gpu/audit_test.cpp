// `audit` of a real CUDA program, with a real CUPTI.
#include "tests/gpu/needs_gpu.h"

namespace graphbench::test {
namespace {

constexpr const char* kWastefulProgram = GRAPHBENCH_TESTS "/wasteful_program";
constexpr const char* kPtxProgram = GRAPHBENCH_TESTS "/ptx_only";

class GpuAudit : public NeedsGpu {
 protected:
  static Json audit(const Arguments& arguments) {
    return Json::parse(
        run_program(Arguments{kGraphbench, "audit", "--format=json", "--", kWastefulProgram} +
                    arguments)
            .out);
  }
};

TEST_F(GpuAudit, FindsEachFaultFirstAndNothingOnceItIsFixed) {
  for (const std::string kind :
       {"eager", "rebuild", "failed_update", "sync", "slow_call", "leak"}) {
    const Json faulty = audit({kind});
    ASSERT_THAT(faulty.at("findings"), Not(IsEmpty())) << kind << faulty.at("step");
    EXPECT_EQ(faulty.at("findings")[0].at("kind"), kind);
    EXPECT_THAT(faulty.at("findings")[0].at("where").get<std::string>(),
                HasSubstr("wasteful_program.cu:"));
    // The program has only PTX, which a first run on a machine compiles.
    for (const Json& note : faulty.at("notes")) EXPECT_THAT(note.dump(), HasSubstr("compiled for"));
    EXPECT_GT(faulty.at("step").at("gpu_busy_us"), 0);
    EXPECT_THAT(audit({kind, "fixed"}).at("findings"), IsEmpty()) << kind;
  }
}

TEST_F(GpuAudit, FindsEachFaultOfAStartFirst) {
  for (const std::string kind : {"pinning", "capture_pause", "unused_graph", "fork"}) {
    const Json faulty = audit({kind});
    ASSERT_THAT(faulty.at("findings"), Not(IsEmpty())) << kind << faulty.at("start");
    EXPECT_EQ(faulty.at("findings")[0].at("kind"), kind);
    EXPECT_THAT(faulty.at("findings")[0].at("where").get<std::string>(),
                HasSubstr("wasteful_program.cu:"));
  }
}

TEST_F(GpuAudit, TellsTheDriversCompilingFromLoadingAndSaysWhatItsCacheSaves) {
  const auto text = [](const std::string& flag) {
    return run_program({kGraphbench, "audit", flag, "--", kPtxProgram}).out;
  };
  EXPECT_THAT(text("--env=CUDA_CACHE_DISABLE=1"),
              AllOf(HasSubstr("1. jit: "), HasSubstr("Unset CUDA_CACHE_DISABLE")));
  EXPECT_THAT(text("--cold"), HasSubstr("The cache of the driver is worth shipping"));
}

TEST_F(GpuAudit, EagerWorkThatKeepsTheGpuBusyIsNoFinding) {
  const Json busy = audit({"busy"});
  EXPECT_GT(busy.at("step").at("count"), 0);
  EXPECT_THAT(busy.at("findings"), IsEmpty());
}

TEST_F(GpuAudit, AnOrdinaryRunPredictsFromItsOwnCuptiState) {
  ASSERT_EQ(run({"--", kWastefulProgram, "eager"}).status, 0);
  EXPECT_TRUE(Json::parse(context("graphbench_audit"))
                  .at("findings")
                  .at(0)
                  .at("predicted_step_us")
                  .is_number());
}

}  // namespace
}  // namespace graphbench::test
