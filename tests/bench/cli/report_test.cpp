#include <fmt/format.h>

#include <set>

#include "analysis/formats/run_writers.h"
#include "tests/harness/results.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

constexpr const char* kAllProfilersRun = GRAPHBENCH_SOURCE "/tests/data/runs/profilers-all.json";
constexpr const char* kMarkup = "\"'><img src=x onerror=alert(1)></style><script>{}\x1b";

class Report : public RunTest {
 protected:
  std::string page_of(const Arguments& inputs) {
    const Finished finished = run_program(
        Arguments{kGraphbench, "report", "--out=" + scratch.path("page.html")} + inputs);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return scratch.read("page.html");
  }

  /// Has markup wherever a file can have text.
  std::string hostile_file(double time) {
    Runs run = our_run({}, {{"gpu_name", kMarkup + std::to_string(time)},
                            {kMarkup, kMarkup},
                            {kNotesKey, kMarkup},
                            {kSetupKey, kMarkup}});
    for (const std::string state : {"none", kMarkup}) {
      for (const int nodes : {1, 10})
        run.series.push_back(steady(
            fmt::format("Graph/{}/nodes:{}/profiler:{}", kMarkup, nodes, state), time * nodes));
      run.series.push_back(steady("Init/cuInit/profiler:" + state, time));
      run.series.push_back(
          with_failures(steady(fmt::format("Lifecycle/{}/profiler:{}", kMarkup, state), time), 3));
      run.series.back().metric.stage = Stage::lifecycle;
      run.series.back().samples[0].message = run.series.back().samples[0].failure.xids = kMarkup;
    }
    return scratch.write(fmt::format("<img {}>.json", time), JsonWriter({}).write(run));
  }
};

TEST_F(Report, ShowsARealRunWithFindingsFirstAndNeedsNothingElse) {
  const std::string page = page_of({kStandardRun});
  std::size_t at = 0;
  for (const char* title :
       {">Findings<", ">Start-up<", ">Cost by size<", ">Profiler overhead<", ">Machine<"}) {
    at = page.find(title, at);
    EXPECT_NE(at, std::string::npos) << title;
  }
  for (const char* unwanted : {"http:", "https:", "<script", "<link", "url(", "nan"})
    EXPECT_THAT(page, Not(HasSubstr(unwanted)));
  EXPECT_THAT(page, AllOf(HasSubstr("NVIDIA H200"), HasSubstr("prefers-color-scheme: dark"),
                          HasSubstr("after torch.profiler.profile()")));
  EXPECT_LT(page.size(), 1'000'000);
}

TEST_F(Report, ComparesTwoInputsAndKeepsTheirTextAsText) {
  const std::string page = page_of({hostile_file(100), hostile_file(200)});
  EXPECT_THAT(page, AllOf(HasSubstr("FAIL:"), HasSubstr("10 base and 10 new samples"),
                          HasSubstr("3 of 10 FAILED"), HasSubstr("&lt;img src=x")));
  for (const char* unwanted : {"<img", "<script", "\x1b", "\"'>"})
    EXPECT_THAT(page, Not(HasSubstr(unwanted)));
}

TEST_F(Report, ABrowserFindsTheChartsAndNoElementOfTheInputs) {
  if (!std::filesystem::exists("/usr/bin/chromium")) GTEST_SKIP() << "no Chromium";
  page_of({hostile_file(100), kStandardRun});
  const Finished browser =
      run_program({"/usr/bin/chromium", "--headless", "--no-sandbox", "--disable-gpu",
                   "--disable-background-networking", "--user-data-dir=" + scratch.path("profile"),
                   "--dump-dom", "file://" + scratch.path("page.html")});
  ASSERT_EQ(browser.status, 0) << browser.err;
  EXPECT_THAT(browser.out, AllOf(HasSubstr("</svg></figure>"), HasSubstr("Made by graphbench")));
  // An attribute's value may keep its brackets when the browser writes it out.
  EXPECT_THAT(browser.out, Not(HasSubstr("<img src=\"x\"")));
}

TEST_F(Report, OneSampleARowShowsOnlyOverheadsFarBeyondNoise) {
  EXPECT_THAT(page_of({kAllProfilersRun}),
              AllOf(HasSubstr("(cupti-stopped).</b> It adds"), HasSubstr("heat h4"),
                    HasSubstr("(cupti-finalized).</b> No sure cost"), Not(HasSubstr("heat h1"))));
}

TEST_F(Report, AFindingIsOfARealGraphWithItsShareOfAStepAndItsRemedy) {
  const std::string file = scratch.write(
      "run.json", JsonWriter({}).write(our_run(
                      {steady("Graph/LaunchCall/nodes:9/profiler:none", 1e3),
                       steady("Graph/LaunchCall/nodes:9/profiler:cupti-stopped", 559e3),
                       steady("Replay/LaunchCall/from:m/graph:1/profiler:none", 50e3),
                       steady("Replay/LaunchCall/from:m/graph:1/profiler:cupti-stopped", 550e3),
                       steady("Replay/LaunchCall/from:m/graph:1/profiler:cupti-kernel", 3050e3),
                       steady("Replay/RoundTrip/from:m/graph:1/profiler:cupti-kernel", 6e6),
                       steady("Replay/RoundTrip/from:m/graph:1/profiler:none", 5e6)})));
  EXPECT_THAT(page_of({file}), HasSubstr("It adds 3.00 ms to the launch of m (graph 1), and 1.00 "
                                         "ms (20%) to its 5.00 ms round trip."));
  EXPECT_THAT(page_of({file}),
              HasSubstr("It adds 500 us to the launch of m (graph 1), which is 10% of its 5.00 ms "
                        "round trip. The call is 11.0 times as slow. TEARDOWN_CUPTI=1"));
}

TEST_F(Report, RunsShareTheirChartsUnderTheNamesOfTheirDrivers) {
  const std::string pair = GRAPHBENCH_SOURCE "/tests/data/runs/ab-580-590-";
  const std::string third = GRAPHBENCH_SOURCE "/results/h200/580.178.04/ab-580-595-b.json";
  const std::string page = page_of({pair + "a.json", pair + "b.json", third});
  EXPECT_THAT(page, HasSubstr("not judged against each other"));
  EXPECT_EQ(page.find(">Cost by size<"), page.rfind(">Cost by size<"));
  for (const std::string driver : {"580.178.04", "590.48.01", "595.45.04"}) {
    EXPECT_THAT(page, AllOf(HasSubstr("<h3>NVIDIA H200, driver " + driver + "</h3>"),
                            HasSubstr("<title>NVIDIA H200, driver " + driver + "</title>")));
  }
}

TEST_F(Report, AStateHasOneMarkerInEveryChart) {
  const std::string page = page_of({kAllProfilersRun});
  const std::string end = "<title>nsys-node</title>";
  std::set<std::string> markers;
  for (std::size_t at = 0; (at = page.find(end, at + 1)) != std::string::npos;) {
    const std::size_t begin = page.rfind("<path", at);
    markers.insert(page.substr(begin, at - begin));
  }
  EXPECT_THAT(markers, testing::SizeIs(1));
}

TEST_F(Report, TakesOddRunsAndOthersFiles) {
  const std::string odd = scratch.write(
      "odd.json",
      JsonWriter({}).write(
          our_run({steady("A/B/nodes:0/profiler:none", 5), steady("A/B/nodes:1/profiler:none", 0),
                   steady("A/B/nodes:inf/profiler:none", 1e300),
                   steady("A/B/nodes:2/profiler:none", 7, 1, 0),
                   steady("A/B/nodes:3/profiler:none", 7, 1, 0),
                   steady("Init/cuInit/profiler:none", 0), skipped("C")})));
  const std::string empty = scratch.write("empty.json", R"({"benchmarks": []})");
  EXPECT_THAT(
      page_of({odd, empty, GRAPHBENCH_SOURCE "/tests/data/v195_bad.json"}),
      AllOf(HasSubstr("Nothing was measured"), HasSubstr("Failed."), Not(HasSubstr("nan"))));
}

TEST_F(Report, NeverReplacesAnInputOrAPageItCannotMake) {
  const std::string input = hostile_file(1);
  EXPECT_EQ(run_program({kGraphbench, "report", input, "--out=" + input}).status, 2);
  const std::string page = scratch.write("page.html", "earlier");
  EXPECT_EQ(
      run_program({kGraphbench, "report", scratch.write("cut.json", "{"), "--out=" + page}).status,
      2);
  EXPECT_EQ(scratch.read("page.html"), "earlier");
}

TEST_F(Report, TheExportHasOneMedianForEachRowWithATime) {
  const std::string input = scratch.write(
      "in.json",
      JsonWriter({}).write(our_run({steady("A", 2000), with_failures(steady("B", 1), 10),
                                    skipped("C"), steady("Graph/HostBytes/profiler:none", 9)})));
  const Json exported = Json::parse(page_of({"--format=medians", input}));
  EXPECT_TRUE(exported.at("context").at("caches").is_array());
  ASSERT_EQ(exported.at("benchmarks").size(), 1);
  const Json& row = exported.at("benchmarks").at(0);
  EXPECT_EQ(row.at("name"), "A");
  EXPECT_NEAR(row.at("real_time"), 2, 1e-9);
  EXPECT_EQ(row.at("time_unit"), "us");
}

TEST_F(Report, GoogleBenchmarksOwnToolReadsOurFiles) {
  const Arguments python = {"/usr/bin/python3"};
  constexpr const char* kTool = "/usr/share/benchmark/compare.py";
  if (!std::filesystem::exists(kTool) ||
      run_program(python + Arguments{"-c", "import scipy"}).status != 0)
    GTEST_SKIP() << "no compare.py, or no SciPy";
  const std::string pair = GRAPHBENCH_SOURCE "/results/h200/580.178.04/ab-connections-";
  const Finished finished = run_program(
      python + Arguments{kTool, "--no-color", "benchmarks", pair + "a.json", pair + "b.json"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out,
              testing::ContainsRegex("Init/Context/profiler:none_median +\\+[2-9]\\."));
}

}  // namespace
}  // namespace graphbench::test
