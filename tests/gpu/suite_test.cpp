// The real suite on a real GPU.
#include "model/profiler_state.h"
#include "support/pattern.h"
#include "support/strings.h"
#include "tests/gpu/needs_gpu.h"

namespace graphbench::test {
namespace {

class GpuSuite : public NeedsGpu {
 protected:
  /// Runs one round, in which every listed row must be measured, unless it needs what a machine may
  /// lack. Returns the rows that were.
  std::vector<Json> measure_listed(const Arguments& flags) {
    const Pattern may_be_lacking(
        "more GPUs are needed|^CUDA [.0-9]+ is needed|compute capability|^no "
        "working|ERR_NVGPUCTRPERM");
    const std::vector<std::string> listed =
        split(trimmed(run(flags + Arguments{"--benchmark_list_tests"}).out), '\n');
    const Finished finished = run(flags + Arguments{"--benchmark_repetitions=1"});
    EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
    std::vector<std::string> names;
    std::vector<Json> measured;
    const Json all = results();
    for (const Json& row : all.at("benchmarks")) {
      names.push_back(row.at("name"));
      if (row.contains("skipped")) {
        EXPECT_TRUE(may_be_lacking.is_in(row.at("skip_message").get<std::string>())) << row;
      } else {
        const bool may_be_zero = names.back().starts_with("Graph/LeftBytes");
        EXPECT_GT(row.at("real_time").get<double>(), may_be_zero ? -1 : 0) << row;
        measured.push_back(row);
      }
    }
    EXPECT_EQ(names, listed);
    EXPECT_GT(2 * measured.size(), listed.size());
    return measured;
  }
};

/// The full suite, in parts. The second is all that the others leave. Do not run them side by side:
/// on a shared GPU, loops can fault under CUPTI (docs/profilers.md).
class GpuFullSuite : public GpuSuite, public testing::WithParamInterface<const char*> {};

INSTANTIATE_TEST_SUITE_P(Portion, GpuFullSuite,
                         testing::Values("Bytes",
                                         "-Bytes|profiler:cupti-(kernel|stopped|finalized)",
                                         "profiler:cupti-kernel", "profiler:cupti-stopped",
                                         "profiler:cupti-finalized"));

TEST_P(GpuFullSuite, EveryRowIsMeasuredAndEveryProfilerShowsRecords) {
  for (const Json& row :
       measure_listed({"--suite=full", std::string("--benchmark_filter=") + GetParam()})) {
    const std::string state = row.at("graphbench_metric").at("profiler");
    const double records =
        row.value("kernel_records", 0.0) + row.value("kernel_records_before_detach", 0.0);
    EXPECT_EQ(records > 0, state != kNoProfiler) << row;
    EXPECT_EQ(row.value("callbacks_before_detach", 0.0) > 0, state == "cupti-finalized") << row;
  }
  EXPECT_EQ(context("gpu_probe"), "ok");
  EXPECT_EQ(context("kernel_code"), "sass");
}

TEST_F(GpuSuite, EveryStateShowsExactlyTheRecordsExpectedOfAChain) {
  const Finished finished = run({"--benchmark_repetitions=1", "--profilers=all",
                                 "--benchmark_filter=Graph/RoundTrip/.*:100/|^Profiler/"});
  ASSERT_EQ(finished.status, 0) << finished.out;
  const auto sample = [&](const std::string& state) {
    return rows("Graph/RoundTrip/shape:chain/nodes:100/profiler:" + state).at(0);
  };
  for (const char* state : {"cupti-kernel", "cupti-late"}) {
    EXPECT_EQ(sample(state).at("kernel_records"), sample(state).at("expected_kernel_records"))
        << state;
  }
  EXPECT_EQ(sample("cupti-graph").at("graph_records"),
            sample("cupti-graph").at("expected_graph_records"));
}

TEST_F(GpuSuite, AUsersOwnGraphIsMeasuredInTheDefaultStates) {
  const Finished finished = run({"--worker=" GRAPHBENCH_TESTS "/own_graph"});
  EXPECT_EQ(finished.status, 0) << finished.out;
  for (const std::string state : {"none", "cupti-kernel"})
    EXPECT_EQ(outcomes("Mine/ThreeSteps/profiler:" + state), "...");
}

TEST_F(GpuSuite, TheLifecycleCasesRunWithNoProfiler) {
  for (const Json& row : measure_listed(
           {"--suite=lifecycle", "--profilers=none", "--benchmark_filter=-Invalidated|Disabled"}))
    EXPECT_GT(row.at("cpu_time").get<double>(), 0) << row;
}

TEST_F(GpuSuite, TheKnownFaultsOfDriversAreAbsentOrAsKnown) {
  for (const auto& [which, fault] :
       {std::pair{"InvalidatedCapture", "crashed in phase EndParent: SIGSEGV"},
        {"DisabledMemset", "1 starts out of dependency order of node 2"}}) {
    const std::string name = fmt::format("Lifecycle/{}/profiler:none", which);
    const Finished finished = run({"--suite=lifecycle", "--benchmark_filter=" + name});
    EXPECT_THAT(finished.out, HasSubstr(name + ": known to"));
    if (finished.status == 0) continue;
    EXPECT_THAT(first_error(name), HasSubstr(fault));
  }
}

TEST_F(GpuSuite, AWhileLoopSurvivesEveryState) {
  EXPECT_GE(measure_listed({"--profilers=all", "--benchmark_filter=While/trips:100/prof"}).size(),
            7);
}

TEST_F(GpuSuite, ACuptiThatStaysAttachedIsNotTakenForFinalized) {
  const std::string name = "Graph/RoundTrip/shape:chain/nodes:1/profiler:cupti-finalized";
  const Finished finished = run({"--cupti=" GRAPHBENCH_TESTS "/libundetachable_cupti.so",
                                 "--benchmark_repetitions=1", "--benchmark_filter=" + name});
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_THAT(first_error(name), HasSubstr("CUPTI was finalized but still sees API calls"));
}

TEST_F(GpuSuite, ForcedJitIsAnnounced) {
  const Finished finished =
      run({"--benchmark_filter=Init/ModuleLoad/profiler:none", "--benchmark_repetitions=1",
           "--env=CUDA_FORCE_PTX_JIT=1", "--env=CUDA_CACHE_PATH=" + scratch.path()});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(context("kernel_code"), "ptx-jit");
}

TEST_F(GpuSuite, AHiddenGpuIsExitFour) {
  EXPECT_EQ(run({"--env=CUDA_VISIBLE_DEVICES="}).status, 4);
}

TEST_F(GpuSuite, TheWorkerRunsByItself) {
  const Finished finished = run_program(
      {kWorker, "--benchmark_filter=cuInit/prof|While/trips:10/prof", "--benchmark_format=json"});
  ASSERT_EQ(finished.status, 0) << finished.out;
  const Json measured = Json::parse(finished.out).at("benchmarks");
  ASSERT_EQ(measured.size(), 2);
  EXPECT_GT(measured[0].at("real_time"), 0);
  EXPECT_GT(measured[1].at("real_time"), 0);
}

}  // namespace
}  // namespace graphbench::test
