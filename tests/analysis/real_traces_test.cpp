// The reduction of traces that real programs left on a GPU, against what the programs printed.
#include "support/pattern.h"
#include "tests/harness/results.h"
#include "tests/harness/traces.h"

namespace graphbench::test {
namespace {

class RealTraces : public testing::Test {
 protected:
  void SetUp() override {
    const std::string archive = GRAPHBENCH_SOURCE "/tests/data/traces.tar.xz";
    ASSERT_EQ(run_program({"tar", "-xf", archive, "-C", scratch.path()}).status, 0);
  }

  [[nodiscard]] trace::ProcessSummary reduced(const std::string& name) const {
    return reduce_kept_trace(scratch.read(name + ".trace"));
  }

  Scratch scratch;
};

TEST_F(RealTraces, GiveTheStepThatEachProgramMeasured) {
  const Pattern mean_step("mean_step(_us)?=([0-9.]+)");
  int checked = 0;
  for (const std::filesystem::path file : scratch.names()) {
    if (file.extension() != ".output") continue;
    const std::string output = scratch.read(file);
    const trace::Steps steps = reduced(file.stem()).steps.value_or(trace::Steps());
    const double step_us = static_cast<double>(steps.ended - steps.began) / kMicrosecond /
                           static_cast<double>(steps.count);
    EXPECT_NEAR(step_us / std::stod(std::string(mean_step.find(output).at(2))), 1, 0.05)
        << file << steps.count;
    ++checked;
  }
  EXPECT_GT(checked, 15);
}

TEST_F(RealTraces, AKernelThatLoadsLateHasTheStallThatItCauses) {
  EXPECT_NEAR(static_cast<double>(reduced("lazy_load1").time_in(Call::module)) / kMillisecond, 50,
              5);
  EXPECT_LT(reduced("lazy_load0").time_in(Call::module), 5 * kMillisecond);
}

TEST_F(RealTraces, AServersPiecesStayApartAndItsRecapturesDoNot) {
  const trace::ProcessSummary server = reduced("server_recap");
  EXPECT_EQ(server.graphs.size(), 20);
  EXPECT_EQ(server.captures.count(), 60);
  EXPECT_EQ(server.graphs.at(0).identity, server.graphs.at(4).identity);
  EXPECT_NE(server.graphs.at(0).identity.fingerprint, server.graphs.at(5).identity.fingerprint);
}

}  // namespace
}  // namespace graphbench::test
