#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/formats/run_writers.h"
#include "tests/harness/runs.h"

namespace graphbench {
namespace {

using Json = nlohmann::json;

TEST(JsonWriter, AggregatesLeaveFailuresOut) {
  const graphbench::Run run{
      .series = {{"A/B", {{.outcome = Outcome::failed}, {.real_ns = 1000}, {.real_ns = 3000}}}}};
  const Json rows = Json::parse(JsonWriter({}).write(run)).at("benchmarks");
  ASSERT_EQ(rows.size(), 7);
  EXPECT_EQ(rows[0].at("error_occurred"), true);
  EXPECT_EQ(rows[3].at("name"), "A/B_mean");
  EXPECT_EQ(rows[3].at("real_time"), 2);
  EXPECT_EQ(rows[6].at("aggregate_unit"), "percentage");
  EXPECT_DOUBLE_EQ(rows[6].at("real_time").get<double>(), std::sqrt(2) / 2);
  EXPECT_EQ(rows[6].at("cpu_time"), 0);  // 0 over 0, and still a number
}

TEST(JsonWriter, CountersCannotBreakARow) {
  const graphbench::Run run{
      .series = {{"A/B", {{.real_ns = 1000, .counters = {{"real_time", 9}, {"x", NAN}}}}}}};
  const Json row = Json::parse(JsonWriter({}).write(run)).at("benchmarks").at(0);
  EXPECT_EQ(row.at("real_time"), 1);
  EXPECT_FALSE(row.contains("x"));
}

TEST(JsonWriter, AGrowingRunReadsAsIfWrittenAtOnce) {
  graphbench::Run run{
      .series = {test::named("A/B/n:1"), test::named("A/B/n:2"), test::named("C/D")}};
  JsonWriter writer({});
  EXPECT_TRUE(Json::parse(writer.write(run)).at("benchmarks").empty());
  for (int step = 1; step < 9; ++step) {
    run.series[step % 3].samples.push_back({.real_ns = 10.0 * step});
    EXPECT_EQ(writer.write(run), JsonWriter({}).write(run));
  }
  EXPECT_EQ(Json::parse(writer.write(run)).at("benchmarks").back().at("family_index"), 1);
}

}  // namespace
}  // namespace graphbench
