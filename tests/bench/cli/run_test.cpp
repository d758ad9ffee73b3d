// A healthy run through the real runner: its rows, flags and formats.
#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "support/display.h"
#include "support/posix.h"
#include "support/strings.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

using Running = RunTest;

TEST_F(Running, GivesEveryRowOneSampleARoundFromAFreshProcess) {
  const Finished finished = run({kUseScriptedWorker});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(outcomes("Init/FirstStart/profiler:none"), ".");
  EXPECT_EQ(outcomes("Init/cuInit/profiler:cupti-kernel"), "...");
  EXPECT_EQ(outcomes("Graph/B/profiler:none"), "...");
  const std::vector<int> pids = arrivals("Graph/B");
  EXPECT_EQ(std::set(pids.begin(), pids.end()).size(), 6);
  EXPECT_EQ(pids, arrivals("Graph/C"));
  EXPECT_EQ(context("graphbench_schema"), "1");
  EXPECT_EQ(context("graphbench_complete"), "true");
  EXPECT_EQ(context("gpu_name"), "Scripted GPU");
  EXPECT_THAT(scratch.names(), ElementsAre("arrivals", "results.json"));
}

TEST_F(Running, ListsTheNamesThatItReports) {
  const Finished listing = run({kUseScriptedWorker, "--benchmark_list_tests=true"});
  EXPECT_THAT(scratch.names(), ElementsAre("arrivals"));
  EXPECT_THAT(arrivals("start"), IsEmpty());
  const Finished finished = run({kUseScriptedWorker, "--benchmark_repetitions=1"});
  const Json all = results();
  std::string reported;
  for (const Json& row : all.at("benchmarks")) {
    reported += row.at("name").get<std::string>() + "\n";
    EXPECT_THAT(finished.out, HasSubstr(row.at("name").get<std::string>() + " "));
  }
  EXPECT_EQ(listing.out, reported);
}

TEST_F(Running, SelectsByFilterSuiteAndProfiler) {
  const auto listed = [&](const Arguments& flags) {
    return split(trimmed(run(Arguments{kUseScriptedWorker, "--benchmark_list_tests"} + flags).out),
                 '\n');
  };
  EXPECT_THAT(listed({"--benchmark_filter=-Init|cupti|[AB]"}),
              ElementsAre("Graph/C/profiler:none"));
  EXPECT_THAT(listed({"--suite=full", "--profilers=rare,none"}),
              ElementsAre("Graph/Alone/profiler:none", "Graph/Alone/profiler:rare"));
  EXPECT_EQ(listed({"--benchmark_filter=Graph/B", "--profilers=all"}).size(), 3);
  EXPECT_EQ(listed({"--benchmark_filter=B", "--benchmark_filter=", "--seed=1"}), listed({}));
  EXPECT_EQ(listed({"--benchmark_filter=all"}), listed({}));
}

TEST_F(Running, EndsTheConsoleWithProfilersAsMultiples) {
  const Finished finished = run({kUseScriptedWorker});
  const std::string summary = finished.out.substr(finished.out.find("\nStart-up"));
  EXPECT_THAT(summary, testing::ContainsRegex("Init/cuInit +1.00 ms +~1.00x"));
  EXPECT_THAT(summary, testing::ContainsRegex("Graph/A +10\\.[01] us +~(1\\.9|2\\.0).x"));
  EXPECT_THAT(finished.err, AllOf(HasSubstr("round 3 of 3"), Not(HasSubstr("\r"))));
  EXPECT_THAT(finished.out + finished.err, Not(HasSubstr("\x1b")));
}

TEST_F(Running, DrawsABarOnATerminal) {
  const Descriptor terminal(posix_openpt(O_RDWR | O_NOCTTY));
  ASSERT_EQ(unlockpt(terminal.get()), 0);
  const std::string name = ptsname(terminal.get());
  const Descriptor kept_open(open(name.c_str(), O_RDWR | O_NOCTTY));
  run_program(Arguments{"sh", "-c", R"(exec "$@" 2>"$0")", name} + command({kUseScriptedWorker}),
              {{"TERM", "xterm"}});
  EXPECT_THAT(read_some(terminal.get()),
              testing::ContainsRegex("\r.\\[K\\[#+\\.+\\] round 2 of 3, about [0-9]+ s left"));
}

TEST_F(Running, HonoursGoogleBenchmarksOutputFlags) {
  const Finished finished =
      run({kUseScriptedWorker, "--benchmark_format=json", "--benchmark_time_unit=ms",
           "--benchmark_display_aggregates_only", "--benchmark_context=rack=7,gpu_name=mine",
           "--benchmark_context=note=a=b"});
  EXPECT_EQ(rows("Graph/A/profiler:none").at(2).at("time_unit"), "ms");
  EXPECT_NEAR(rows("Graph/A/profiler:none").at(2).at("real_time").get<double>(), 0.01, 0.0002);
  EXPECT_EQ(context("rack") + context("note"), "7a=b");
  EXPECT_EQ(context("gpu_name"), "Scripted GPU");
  EXPECT_EQ(context("user_gpu_name"), "mine");
  EXPECT_EQ(Json::parse(finished.out).at("benchmarks").back().at("name"),
            "Graph/C/profiler:cupti-kernel_cv");
  EXPECT_THAT(finished.out, Not(HasSubstr(R"("name":"Graph/A/profiler:none",)")));
}

TEST_F(Running, KeepsFailuresWhenOnlyAggregatesAreReported) {
  EXPECT_EQ(run({kUseScriptedWorker, "--benchmark_report_aggregates_only=true", "--profilers=none"},
                "Graph/A=segv@2")
                .status,
            1);
  EXPECT_EQ(outcomes("Graph/A/profiler:none"), "F");
  EXPECT_EQ(outcomes("Graph/B/profiler:none"), "");
}

TEST_F(Running, WritesCsvAndConsoleFiles) {
  EXPECT_EQ(run({kUseScriptedWorker, "--benchmark_out_format=csv"}).status, 0);
  EXPECT_THAT(scratch.read("results.json"), testing::StartsWith("name,iterations,real_time,"));
  const Finished finished = run({kUseScriptedWorker, "--benchmark_out_format=console"});
  EXPECT_EQ(scratch.read("results.json"), finished.out);
}

TEST_F(Running, ReadsGoogleBenchmarksVariables) {
  const Finished finished = run_program({kGraphbench, kUseScriptedWorker, "--benchmark_list_tests"},
                                        {{"BENCHMARK_FILTER", "First"}});
  EXPECT_EQ(finished.out, "Init/FirstStart/profiler:none\n");
}

TEST_F(Running, PassesVariablesAsTextAndRecordsOnlyRelevantOnes) {
  const Finished finished =
      run_program(command({kUseScriptedWorker, "--env=FAKE_SCRIPT=Graph/A=return:3",
                           "--env=ODD=$(x); 'y'\xff", "--seed=42"}),
                  {{"CUDA_MODULE_LOADING", "EAGER"}, {"API_TOKEN", "secret"}});
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(outcomes("Graph/A/profiler:none"), "s");
  EXPECT_EQ(context("env_ODD"), "$(x); 'y'\uFFFD");
  EXPECT_EQ(context("env_CUDA_MODULE_LOADING"), "EAGER");
  EXPECT_EQ(context("graphbench_seed"), "42");
  EXPECT_THAT(scratch.read("results.json"), Not(HasSubstr("secret")));
}

TEST_F(Running, RefusesBadUsageBeforeMeasuringAndKeepsTheOldFile) {
  const std::map<std::string, std::string> message_by_flag = {
      {"--nonsense", "--nonsense"},
      {"stray", "stray"},
      {"--benchmark_filter=(", "not a regular expression"},
      {"--benchmark_filter=Nothing", "matches the filter 'Nothing'"},
      {"--benchmark_filter=Alone", "needs --suite=full"},
      {"--benchmark_filter=rare", "needs --profilers=rare"},
      {"--benchmark_repetitions=0", "--benchmark_repetitions"},
      {"--benchmark_min_time=1s", "--benchmark_min_time is not supported"},
      {"--benchmark_dry_run", "--benchmark_dry_run is not supported"},
      {"--benchmark_enable_random_interleaving=false", "cannot be turned off"},
      {"--benchmark_time_unit=h", "--benchmark_time_unit"},
      {"--benchmark_format=xml", "--benchmark_format"},
      {"--benchmark_context=graphbench_complete=true", "reserved"},
      {"--benchmark_out=/no/such/folder/x.json", "cannot write /no/such/folder/x.json"},
      {"--benchmark_out=/tmp", "Is a directory"},
      {"--profilers=none,typo", "no state 'typo'"},
      {"--timeout=nan", "--timeout"},
      {"--seed=-1", "--seed"},
      {"--env=X", "NAME=VALUE"},
      {"--device=first", "--device=first"},
      {"--driver=", "--driver is empty"},
      {"--driver=/tmp", "/tmp/libcuda.so.1"},
      {"--cupti=/no/such.so", "/no/such.so"},
      {"--worker=/bin/true", "did not list its benchmarks"},
      {"--worker=/etc/passwd", "Permission denied"},
      {"--env=FAKE_SCRIPT=hello=return:-1", "rebuild it"}};
  scratch.write("results.json", "earlier");
  for (const auto& [flag, message] : message_by_flag) {
    const Finished finished = run({kUseScriptedWorker, flag});
    EXPECT_EQ(finished.status, 2) << flag;
    EXPECT_THAT(finished.err, HasSubstr(message)) << flag;
    EXPECT_EQ(finished.out, "") << flag;
  }
  EXPECT_THAT(arrivals("start"), IsEmpty());
  EXPECT_EQ(scratch.read("results.json"), "earlier");
}

TEST_F(Running, PrintsHelpWithNoWorker) {
  const Finished finished = run_program({kGraphbench, "--worker=/no/such", "--help"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("--benchmark_filter"), HasSubstr("--driver")));
}

}  // namespace
}  // namespace graphbench::test
