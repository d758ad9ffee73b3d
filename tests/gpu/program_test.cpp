// The tap in real CUDA programs, on a real driver.
#include "tests/gpu/needs_gpu.h"

namespace graphbench::test {
namespace {

class GpuProgram : public NeedsGpu {
 protected:
  int measure(const Arguments& arguments) {
    last = run(Arguments{"--benchmark_repetitions=1"} + arguments);
    return last.status;
  }

  int measure_awkward(const char* which, const Arguments& flags = {"--profilers=none"}) {
    return measure(flags + Arguments{"--", GRAPHBENCH_TESTS "/awkward_program", which});
  }

  [[nodiscard]] Json sample(const std::string& name, const std::string& state = "none") const {
    return rows("Program/" + name + "/profiler:" + state).at(0);
  }

  Finished last;
};

TEST_F(GpuProgram, SeesEveryCallInEveryState) {
  ASSERT_EQ(measure({"--profilers=all", "--", GRAPHBENCH_TESTS "/relax"}), 0) << last.out;
  for (const char* name : {"BeforeDriver", "cuInit", "Context", "ModuleLoad", "Exit",
                           "Instantiate/graph:1", "FirstLaunch/graph:1", "DeviceTime/graph:1"})
    EXPECT_GT(sample(name).at("real_time"), 0) << name;
  EXPECT_EQ(sample("Capture/graph:1").at("iterations"), 5);
  EXPECT_EQ(sample("Update/graph:1").at("iterations"), 4);
  EXPECT_EQ(sample("LaunchCall/graph:1").at("kernel_nodes"), 100);
  EXPECT_EQ(sample("Total", "cupti-kernel").at("kernel_records"), 50'000);

  const auto launch_call = [&](const char* state) {
    EXPECT_EQ(sample("Range/name:step", state).at("iterations"), 500) << state;
    return sample("LaunchCall/graph:1", state).at("real_time").get<double>();
  };
  for (const char* state : {"cupti-kernel", "cupti-stopped", "cupti-late"})
    EXPECT_GT(launch_call(state), 2 * launch_call("cupti-finalized")) << state;
  if (outcomes("Program/Total/profiler:nsys-node") == ".") {
    EXPECT_GT(launch_call("nsys-node"), 2 * launch_call("none"));
  }
}

TEST_F(GpuProgram, BreaksNoCaptureAndSurvivesAReset) {
  EXPECT_EQ(measure_awkward("captures"), 0) << last.out;
  EXPECT_EQ(sample("LaunchCall/graph:1").at("launches"), 50'000);
  EXPECT_EQ(measure_awkward("reset"), 0) << last.out;
  EXPECT_EQ(sample("Instantiate/graph:1").at("iterations"), 2);
  EXPECT_GT(sample("DeviceTime/graph:1").at("real_time"), 0);
}

TEST_F(GpuProgram, ThousandsOfBuildsAreOneGraph) {
  EXPECT_EQ(measure_awkward("many"), 0) << last.out;
  EXPECT_EQ(sample("Instantiate/graph:1").at("iterations"), 2100);
}

TEST_F(GpuProgram, StopsAServerThatIsBeingTraced) {
  EXPECT_EQ(measure_awkward("serve", {"--profilers=cupti-kernel", "--duration=2"}), 0) << last.out;
  EXPECT_GT(sample("LaunchCall/graph:1", "cupti-kernel").at("launches"), 100);
}

TEST_F(GpuProgram, NamesAFaultAndItsGraph) {
  EXPECT_EQ(measure_awkward("fault"), 1);
  EXPECT_THAT(first_error("Program/Total/profiler:none"),
              AllOf(HasSubstr("CUDA error 700"), HasSubstr("a launch of graph 1")));
}

}  // namespace
}  // namespace graphbench::test
