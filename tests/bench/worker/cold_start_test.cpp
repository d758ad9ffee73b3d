// The real runner and the real worker, on a test-only driver.
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

// cudart cannot run on a test driver.
const Arguments kInit = {kUseFakeDriver, "--benchmark_filter=Init/[^R]", "--profilers=none"};
const Arguments kProfiledInit =
    kInit + Arguments{kUseFakeCupti, "--profilers=cupti-kernel", "--benchmark_repetitions=1"};

std::string init_row(const std::string& phase, const std::string& state = "none") {
  return "Init/" + phase + "/profiler:" + state;
}

class ColdStart : public RunTest {
 protected:
  [[nodiscard]] double value(const std::string& phase, const char* field = "real_time") const {
    return rows(init_row(phase)).at(0).at(field);
  }
};

TEST_F(ColdStart, AStartOfAUsualLengthHasTheHostsLoad) {
  ASSERT_EQ(run(kInit, "cuInit=sleep:200").status, 0);
  EXPECT_GE(value("Exit", "control_load"), 1);
  EXPECT_LE(value("Exit", "control_load"), 2);
}

TEST_F(ColdStart, GivesEveryPhaseAndTheFacts) {
  const Finished finished = run(kInit);
  ASSERT_EQ(finished.status, 0) << finished.err;
  double parts = 0;
  for (const char* phase :
       {"Process", "LoadDriver", "cuInit", "Context", "ModuleLoad", "FirstKernel"}) {
    EXPECT_EQ(outcomes(init_row(phase)), "...") << phase;
    EXPECT_GT(value(phase), 0) << phase;
    parts += value(phase);
  }
  EXPECT_LE(parts, value("Total"));
  EXPECT_GT(value("Exit"), 0);
  EXPECT_GT(value("Total", "control_us"), 0);
  EXPECT_GT(value("Total", "control_start_us"), 0);
  EXPECT_EQ(context("gpu_uuid"), "GPU-00112233-4455-6677-8899-aabbccddeeff");
  EXPECT_EQ(context("driver_library"),
            std::filesystem::canonical(GRAPHBENCH_FAKES "/driver/libcuda.so.1"));
  EXPECT_EQ(context("driver_cuda_version"), "12.8");
  EXPECT_EQ(context("kernel_code"), "sass");
  EXPECT_EQ(context("gpu_persistence"), "enabled");
  EXPECT_EQ(context("gpu_mig"), "unknown (nvmlDeviceGetMigMode: Fake Error)");
}

TEST_F(ColdStart, NcusLibraryInFrontOfTheDriverIsNoSecondDriver) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer refuses a preloaded library";
#endif
  namespace fs = std::filesystem;
  const std::string behind = scratch.path("libcuda.so.999");
  fs::copy_file(GRAPHBENCH_FAKES "/driver/libnvidia-ml.so.1", behind);
  fs::copy_file(GRAPHBENCH_FAKES "/driver/libcuda.so.1", scratch.path("libcuda-injection.so"));
  fs::create_symlink("libcuda-injection.so", scratch.path("libcuda.so.1"));
  const Finished finished =
      run({"--benchmark_filter=Init/cuInit/profiler:none", "--env=LD_PRELOAD=libcuda.so.999",
           "--env=LD_LIBRARY_PATH=" + scratch.path()});
  ASSERT_EQ(finished.status, 0) << finished.out;
  EXPECT_EQ(context("driver_library"), fs::canonical(behind));
}

TEST_F(ColdStart, NothingTouchesTheGpuBeforeTheFirstStart) {
  ASSERT_EQ(run(kInit, "cuInit=sleep:300@1").status, 0);
  EXPECT_GE(value("FirstStart"), 300'000);
  EXPECT_TRUE(arrived_in_order("exit", "nvmlInit"));
  EXPECT_EQ(arrivals("load").size(), 4);  // the listing loaded no driver
}

TEST_F(ColdStart, TimeGoesToThePhaseAndTheKindOfCpuThatSpentIt) {
  ASSERT_EQ(
      run(kInit + Arguments{"--benchmark_repetitions=1"},
          "load=sleep:300;cuInit=spin_system:400;cuModuleLoadData=spin_user:400;exit=sleep:200")
          .status,
      0);
  EXPECT_GE(value("LoadDriver"), 300'000);
  EXPECT_LT(value("LoadDriver", "cpu_time"), 100'000);
  EXPECT_GT(value("cuInit", "system_us"), value("cuInit", "user_us"));
  EXPECT_GT(value("ModuleLoad", "user_us"), value("ModuleLoad", "system_us"));
  EXPECT_GE(value("Total"), 1'100'000);
  EXPECT_GE(value("Exit"), 200'000);
}

TEST_F(ColdStart, AStallIsDescribedWhileItLastsAndReportedInFull) {
  const Finished finished = run(kInit + Arguments{"--benchmark_filter=FirstStart"},
                                "cuInit=spin_system:2800;cuModuleLoadData=sleep:2800");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, HasSubstr("phase cuInit has taken 2 s so far, burning system CPU"));
  EXPECT_THAT(finished.err, HasSubstr("phase ModuleLoad has taken 2 s so far, sleeping"));
  EXPECT_GE(value("FirstStart"), 5'600'000);
}

TEST_F(ColdStart, AFailureKeepsTheEarlierPhasesAndFailsTheLaterOnes) {
  const std::map<std::string, std::string> message_by_action = {
      {"segv", "crashed in phase Context: SIGSEGV"},
      {"spin_user:60000", "hung in phase Context: timed out after 1.00 s, burning user CPU"},
      {"return:700", "cuDevicePrimaryCtxRetain returned CUDA_ERROR_ILLEGAL_ADDRESS (700)"}};
  for (const auto& [action, message] : message_by_action) {
    scratch.write("arrivals", "");
    EXPECT_EQ(
        run(kInit + Arguments{"--timeout=1"}, "cuDevicePrimaryCtxRetain=" + action + "@3").status,
        1);
    EXPECT_EQ(outcomes(init_row("cuInit")), "...");
    EXPECT_EQ(outcomes(init_row("Context")), ".F.");
    EXPECT_EQ(outcomes(init_row("Exit")), ".F.");
    EXPECT_THAT(first_error(init_row("Total")), HasSubstr(message));
  }
}

TEST_F(ColdStart, AWrongCountIsNeverATime) {
  EXPECT_EQ(run(kInit, "count=return:1").status, 1);
  EXPECT_EQ(outcomes(init_row("FirstKernel")) + outcomes(init_row("Total")), "FFFFFF");
  EXPECT_THAT(first_error(init_row("FirstStart")), HasSubstr("counted 2 runs"));
}

TEST_F(ColdStart, ACrashAtExitFailsOnlyTheExit) {
  EXPECT_EQ(run(kInit, "exit=abort@2").status, 1);
  EXPECT_EQ(outcomes(init_row("Total")) + outcomes(init_row("Exit")), "...F..");
}

TEST_F(ColdStart, AMismatchedDriverIsExplained) {
  EXPECT_EQ(run(kInit, "cuInit=return:803").status, 1);
  EXPECT_THAT(first_error(init_row("cuInit")), AllOf(HasSubstr("803"), HasSubstr("kernel module")));
}

TEST_F(ColdStart, AbExplainsADriverThatDoesNotStartOnEitherSide) {
  for (const std::string side : {"--a", "--b"}) {
    const Finished finished = run_program(
        Arguments{kGraphbench, "ab", side + "=--env=FAKE_SCRIPT=cuInit=return:803",
                  "--benchmark_repetitions=1", "--budget=0", "--benchmark_out=" + scratch.path()} +
        kInit + Arguments{"--benchmark_filter=cuInit"});
    EXPECT_EQ(finished.status, side == "--a" ? 3 : 1);
    EXPECT_THAT(finished.out, HasSubstr("may not be older than the module"));
  }
}

TEST_F(ColdStart, NoGpuAndNoDriverAreOneMessageAndExitFour) {
  const Finished no_gpu = run({kUseFakeDriver}, "cuInit=return:100");
  EXPECT_EQ(no_gpu.status, 4);
  EXPECT_THAT(no_gpu.err, AllOf(HasSubstr("CUDA_ERROR_NO_DEVICE"), HasSubstr("nvidia-smi")));
  EXPECT_EQ(std::ranges::count(no_gpu.out + no_gpu.err, '\n'), 1);

  scratch.write("results.json", "earlier");
  scratch.write("broken/libcuda.so.1", "not a library");
  const Finished no_driver = run({"--driver=" + scratch.path("broken")});
  EXPECT_EQ(no_driver.status, 4);
  EXPECT_THAT(no_driver.err, HasSubstr("no NVIDIA driver library"));
  EXPECT_EQ(scratch.read("results.json"), "earlier");
}

TEST_F(ColdStart, TheDeviceIsChosenByNumberOrUuid) {
  EXPECT_EQ(run(kInit + Arguments{"--device=GPU-00112233-4455-6677-8899-aabbccddeeff"}).status, 0);
  const Finished absent = run(kInit + Arguments{"--device=1"});
  EXPECT_EQ(absent.status, 2);
  EXPECT_THAT(absent.err, HasSubstr("--device=1 is not among the 1 GPU(s)"));
  EXPECT_EQ(context("graphbench_complete"), "true");  // still the first run's file
}

TEST_F(ColdStart, JitIsAnnounced) {
  const Finished finished =
      run(kInit + Arguments{"--benchmark_filter=ModuleLoad"}, "cuModuleLoadData=return:209@1");
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(rows(init_row("ModuleLoad")).at(0).at("label"), "PTX JIT");
  EXPECT_THAT(finished.out, HasSubstr("compiled the kernels from PTX"));
}

TEST_F(ColdStart, AFrozenNvmlOrAThrottledGpuIsANoteAndNoFailure) {
  EXPECT_EQ(run(kInit + Arguments{"--timeout=1"}, "nvmlInit=hang").status, 0);
  EXPECT_THAT(context("graphbench_notes"), HasSubstr("hung in phase NVML"));
  EXPECT_EQ(run(kInit, "throttle=return:36").status, 0);
  EXPECT_EQ(context("gpu_throttle_reasons_at_end"), "sw_power_cap, sw_thermal");
  EXPECT_THAT(context("graphbench_notes"), HasSubstr("throttled"));
}

TEST_F(ColdStart, AProfilerAttachesBeforeCuInitAndShowsItsRecords) {
  ASSERT_EQ(run(kProfiledInit).status, 0);
  EXPECT_TRUE(arrived_in_order("cuptiActivityEnable", "cuInit"));
  const Json attach = rows(init_row("ProfilerAttach", "cupti-kernel")).at(0);
  EXPECT_EQ(attach.at("kernel_records"), 1);
  EXPECT_EQ(attach.at("dropped_records"), 3);
  EXPECT_EQ(context("cupti_version"), "7");
}

TEST_F(ColdStart, AProfilerThatRecordsNothingVoidsEveryRow) {
  EXPECT_EQ(run(kProfiledInit, "flush=return:1").status, 1);
  EXPECT_THAT(first_error(init_row("cuInit", "cupti-kernel")), HasSubstr("gave 0 kernel"));
}

TEST_F(ColdStart, AProfilerErrorIsNamed) {
  EXPECT_EQ(run(kProfiledInit, "cuptiActivityEnable=return:39").status, 1);
  EXPECT_THAT(first_error(init_row("cuInit", "cupti-kernel")),
              HasSubstr("ProfilerAttach: cuptiActivityEnable returned CUPTI_ERROR_FAKE (39)"));
}

TEST_F(ColdStart, ASmuggledCuptiIsNotCalledNone) {
  const Finished finished =
      run(kInit + Arguments{"--env=LD_PRELOAD=" GRAPHBENCH_FAKES "/driver/libcupti.so.1",
                            "--env=ASAN_OPTIONS=verify_asan_link_order=0"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(first_error(init_row("cuInit")), HasSubstr("is loaded, and not by graphbench"));
}

TEST_F(ColdStart, UnderAnotherProfilerNothingIsCalledNone) {
  const Environment profiled = {{"NSYS_PROFILING_SESSION_ID", "1"}};
  const Finished finished = run(kInit, "", profiled);
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, HasSubstr("run under Nsight Systems"));
  EXPECT_EQ(outcomes(init_row("cuInit", "external")), "...");
  EXPECT_THAT(scratch.read("results.json"), Not(HasSubstr("profiler:none")));
  EXPECT_THAT(run(kProfiledInit, "", profiled).err, HasSubstr("cupti-kernel cannot be had"));
  EXPECT_THAT(
      run_program({kWorker, "--benchmark_list_tests"}, {{"CUDA_INJECTION64_PATH", "/x.so"}}).out,
      AllOf(HasSubstr("profiler:external"), Not(HasSubstr("profiler:none"))));
}

TEST_F(ColdStart, ANamedStateWhoseCuptiDoesNotLoadIsAnErrorBeforeMeasuring) {
  const Finished finished =
      run(kProfiledInit + Arguments{"--cupti=" + scratch.write("cupti.so", "not a library")});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("--profilers=cupti-kernel: "));
  EXPECT_THAT(arrivals("load"), IsEmpty());
}

TEST_F(ColdStart, TheWorkerRunsByItself) {
  const Finished listing =
      run_program({kWorker, "--profiler=cupti-stopped", "--benchmark_list_tests"});
  EXPECT_EQ(listing.status, 0);
  EXPECT_THAT(listing.out, HasSubstr("Conditional/While/trips:100/profiler:cupti-stopped"));
  const Finished failing = run_program({kWorker, kUseFakeDriver}, variables("cuInit=return:100"));
  EXPECT_EQ(failing.status, 1);
  EXPECT_THAT(failing.out, HasSubstr("CUDA_ERROR_NO_DEVICE"));
}

// Otherwise Google Benchmark aborts in its statistics when only the later repetitions fail.
TEST_F(ColdStart, ByItselfAFailedRepetitionHasOneIterationLikeAnyOther) {
  const Finished finished =
      run_program({kWorker, kUseFakeDriver, "--benchmark_filter=While/trips:1/",
                   "--benchmark_repetitions=2", "--benchmark_format=json"},
                  variables("cuInit=return:100"));
  EXPECT_EQ(finished.status, 1);
  const Json repetitions = Json::parse(finished.out).at("benchmarks");
  ASSERT_EQ(repetitions.size(), 2);
  for (const Json& repetition : repetitions) {
    EXPECT_EQ(repetition.at("error_occurred"), true);
    EXPECT_EQ(repetition.at("iterations"), 1);
  }
}

}  // namespace
}  // namespace graphbench::test
