// The real binaries on the fake driver, CUPTI and NVML of other kinds of machine.
#include "bench/worker/cold_start.h"
#include "model/fact_keys.h"
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

class Machines : public UserProgramTest {
 protected:
  void SetUp() override {
    scratch.write("host/dev/kmsg", "");
    std::filesystem::copy_file(GRAPHBENCH_FAKES "/driver/libnvidia-ml.so.1",
                               scratch.path("libcuda.so.1.1"));
  }

  [[nodiscard]] Environment kind(const std::string& name, Environment more = {}) const {
    more.merge(Environment{{"FAKE_MACHINE", name},
                           {"FAKE_WSL_DRIVER", scratch.path("libcuda.so.1.1")},
                           {"GRAPHBENCH_HOST_ROOT", scratch.path("host")}});
    return more;
  }

  /// cudart cannot run on a test driver, so these are the rows that need none.
  [[nodiscard]] Finished start_on(const Environment& machine, const Arguments& flags = {}) const {
    return run(Arguments{kUseFakeDriver, kUseFakeCupti, "--benchmark_filter=Init/[^R]",
                         "--benchmark_repetitions=2"} +
                   flags,
               "", machine);
  }

  int examine(const Environment& machine) {
    const Finished finished =
        run_program({kGraphbench, "doctor", "--format=json", kUseFakeDriver}, machine);
    report = Json::parse(finished.out);
    return finished.status;
  }

  Json report;
};

TEST_F(Machines, AHealthyOneExitsWithZeroAndSkipsWhatItCannotTrace) {
  const std::set<std::string> untraceable = {"mig", "wsl", "vgpu", "confidential",
                                             "protected-pcie"};
  for (const std::string name :
       {"525", "exclusive", "mps", "mig", "wsl", "vgpu", "confidential", "protected-pcie"}) {
    SCOPED_TRACE(name);
    const Finished finished = start_on(kind(name));
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(outcomes("Init/Total/profiler:none"), "..");
    EXPECT_EQ(outcomes("Init/Total/profiler:cupti-kernel"),
              untraceable.contains(name) ? "s" : "..");
    EXPECT_EQ(context("graphbench_notes"), "(absent)");

    EXPECT_EQ(start_on(kind(name), {"--benchmark_filter=", "--benchmark_repetitions=1",
                                    "--profilers=none,cupti-kernel", "--", kFakeProgram})
                  .status,
              0);
    EXPECT_EQ(outcomes("Program/Total/profiler:cupti-kernel"),
              untraceable.contains(name) ? "s" : ".");
    EXPECT_EQ(examine(kind(name)), 0) << report;
    EXPECT_THAT(report.at("notes"), IsEmpty());
  }
}

TEST_F(Machines, FactsAreRightOrUnknown) {
  ASSERT_EQ(start_on(kind("525")).status, 0);
  EXPECT_EQ(context("gpu_mps"), "unknown");
  EXPECT_EQ(context("cpu_model"), "unknown");
  scratch.write("host/proc/cpuinfo",
                "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n\n");
  ASSERT_EQ(start_on(kind("wsl")).status, 0);
  EXPECT_EQ(context("driver_library"), scratch.path("libcuda.so.1.1"));
  EXPECT_EQ(context("cpu_model"), "Arm CPU, implementer 0x41, part 0xd4f");
  for (const auto& [name, mode] : {std::pair{"confidential", "enabled"},
                                   {"protected-pcie", "enabled"},
                                   {"mps", "disabled"},
                                   {"525", "(absent)"}}) {
    examine(kind(name));
    EXPECT_EQ(report.at("machine").at("facts").value("confidential_computing", "(absent)"), mode)
        << name;
  }
}

TEST_F(Machines, AWorkerDoesWithoutASecondContextOnlyWhereThereIsNoRoomForOne) {
  const auto has_second_context = [](const char* machine, const char* script) {
    if (setenv("FAKE_MACHINE", machine, 1) != 0 || setenv("FAKE_SCRIPT", script, 1) != 0)
      std::abort();
    const protocol::Sender sender(-1);
    worker::Phases phases(sender);
    const protocol::Request request{.driver = GRAPHBENCH_FAKES "/driver"};
    worker::ColdStart start(phases, request);
    start.reach_first_kernel();
    const bool has_one = start.make_context_switch().has_value();
    EXPECT_NE(start.facts().facts.contains(kNoSecondContextKey), has_one);
    return has_one;
  };
  EXPECT_FALSE(has_second_context("exclusive", ""));
  EXPECT_FALSE(has_second_context("mig", "cuCtxCreate=return:2"));
  EXPECT_THROW(has_second_context("", "cuCtxCreate=return:999"), FailureError);
  EXPECT_TRUE(has_second_context("", ""));
}

TEST_F(Machines, AMigInstanceIsChosenByItsNameOrItsPlaceAmongTheVisibleOnes) {
  const std::string first = "MIG-aa112233-4455-6677-8899-aabbccddeeff";
  const std::string second = "MIG-bb112233-4455-6677-8899-aabbccddeeff";
  const Environment both = kind("mig", {{"CUDA_VISIBLE_DEVICES", first + "," + second}});
  for (const auto& [machine, device] :
       {std::pair{kind("mig"), second}, {both, second}, {both, "1"}}) {
    ASSERT_EQ(start_on(machine, {"--device=" + device}).status, 0) << device;
    EXPECT_EQ(context("gpu_uuid").substr(4), second.substr(4));
  }
  const Finished hidden =
      start_on(kind("mig", {{"CUDA_VISIBLE_DEVICES", first}}), {"--device=" + second});
  EXPECT_EQ(hidden.status, 2);
  EXPECT_THAT(hidden.err, HasSubstr("is not in CUDA_VISIBLE_DEVICES"));
}

TEST_F(Machines, AGpuThatThisBuildHasNoCodeForPointsToThePortableOne) {
  EXPECT_EQ(start_on(kind("volta")).status, 4);
  EXPECT_THAT(rows("Init/Total/profiler:none").at(0).at("skip_message"),
              AllOf(HasSubstr("capability 7.0"), HasSubstr("GRAPHBENCH_PRESET=portable")));
  EXPECT_EQ(examine(kind("volta")), 3);
  EXPECT_THAT(report.at("notes").dump(), HasSubstr("GRAPHBENCH_PRESET=portable"));
}

TEST_F(Machines, ALostGpuIsAFindingAndAForbiddenOneIsNotAndNeitherHidesTheRest) {
  for (const std::string name : {"lost", "forbidden"}) {
    EXPECT_EQ(examine(kind(name, {{"FAKE_GPUS", "4"}})), name == "lost" ? 1 : 0);
    EXPECT_EQ(report.at("machine").at("gpus").size(), 3);
    EXPECT_THAT(report.at(name == "lost" ? "findings" : "notes").dump(), HasSubstr("GPU 1"));
  }
}

TEST_F(Machines, EveryErrorOfMpsIsExplained) {
  for (int error = 805; error <= 810; ++error) {
    const Environment machine =
        kind("mps", {{"FAKE_SCRIPT", "cuInit=return:" + std::to_string(error)}});
    EXPECT_EQ(examine(machine), 1);
    EXPECT_THAT(report.at("findings").at(0).at("summary"), HasSubstr("MPS"));
    EXPECT_THAT(start_on(machine).err, HasSubstr("MPS server"));
  }
}

}  // namespace
}  // namespace graphbench::test
