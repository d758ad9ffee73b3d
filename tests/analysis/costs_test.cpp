#include "analysis/statistics/costs.h"

#include "analysis/formats/run_reader.h"
#include "analysis/formats/run_writers.h"
#include "analysis/report/run_text.h"
#include "tests/harness/results.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

Runs sized(const std::string& prefix, const std::map<int, double>& time_by_size) {
  Runs run = our_run({});
  for (const auto& [size, time] : time_by_size) {
    run.series.push_back(steady(prefix + std::to_string(size) + "/profiler:none", time, 3));
  }
  return run;
}

Runs graph_and_stream(double stream) {
  Runs run = our_run({});
  const std::map<std::string, double> times = {{"Graph/Capture", 100},
                                               {"Graph/Instantiate", 200},
                                               {"Graph/FirstLaunch", 90},
                                               {"Graph/RoundTrip", 40},
                                               {"Stream/RoundTrip", stream}};
  for (const auto& [name, time] : times)
    run.series.push_back(steady(name + "/nodes:9/profiler:none", time, 3));
  return run;
}

TEST(Costs, ALineGivesItsFixedCostAndItsCostForEach) {
  const Runs run =
      sized("Conditional/While/trips:", {{0, 1}, {1, 10'500}, {10, 15'000}, {1000, 510'000}});
  const CostLine line = fit_cost_lines(run).at(0);
  EXPECT_EQ(line.name, "Conditional/While/profiler:none");
  EXPECT_NEAR(line.fixed_ns, 10'000, 1e-6);
  EXPECT_NEAR(line.each_ns, 500, 1e-6);
  EXPECT_THAT(run_console(run, {}, false),
              testing::ContainsRegex("While +10.0 us +500 ns +a trip +0%"));
  const Json answers = Json::parse(JsonWriter({}).write(run)).at("graphbench_answers");
  EXPECT_EQ(answers.at("cost_lines").at(0).at("per"), "trips");
}

TEST(Costs, ACurveShowsAsAPoorFitAndNoCostIsNegative) {
  const CostLine curve =
      fit_cost_lines(sized("A/B/nodes:", {{10, 100}, {100, 1e4}, {1000, 1e6}})).at(0);
  EXPECT_GT(curve.worst_error, 0.9);
  EXPECT_EQ(curve.fixed_ns, 0);
  EXPECT_EQ(fit_cost_lines(sized("A/B/nodes:", {{1, 102}, {10, 101}, {100, 100}})).at(0).each_ns,
            0);
  EXPECT_THAT(fit_cost_lines(sized("A/B/nodes:", {{1, 1}, {10, 2}})), IsEmpty());
}

TEST(Costs, AGraphPaysForItselfOnceItsSavingsCoverItsMaking) {
  // 300 + 90 + 3 x 40 = 510 is the first total to be no more than the stream's 4 x 140.
  EXPECT_EQ(find_break_evens(graph_and_stream(140)).at(0).launches, 4);
  EXPECT_EQ(find_break_evens(graph_and_stream(1000)).at(0).launches, 1);
  EXPECT_EQ(find_break_evens(graph_and_stream(40)).at(0).launches, std::nullopt);
  Runs lacking = graph_and_stream(140);
  lacking.series.front() = with_failures(lacking.series.front(), 3);
  EXPECT_THAT(find_break_evens(lacking), IsEmpty());
}

TEST(Costs, BytesAreNeverScaledOrShownAsTime) {
  const Runs run = sized("Graph/HostBytes/nodes:", {{100, 250'000}});
  const std::string json = JsonWriter({.unit = {"ms", 1e6}}).write(run);
  EXPECT_EQ(Json::parse(json).at("benchmarks").at(1).at("real_time"), 250'000);
  EXPECT_EQ(parse_run(json).series, run.series);
  EXPECT_THAT(run_console(run, {}, false), AllOf(HasSubstr("250000 B"), HasSubstr("250 kB")));
}

}  // namespace
}  // namespace graphbench::test
