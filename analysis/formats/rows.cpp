#include "analysis/formats/rows.h"

#include "support/descriptive.h"

namespace graphbench {
namespace {

using Values = std::vector<double>;

struct Statistic {
  const char* name;
  double (*of)(const Values&);
};

double variation(const Values& values) {
  const double centre = mean(values);
  return centre != 0 ? standard_deviation(values) / centre : 0;
}

constexpr std::array<Statistic, 4> kStatistics = {{
    {"mean", [](const Values& values) { return mean(values); }},
    {"median", [](const Values& values) { return median(values); }},
    {"stddev", [](const Values& values) { return standard_deviation(values); }},
    {"cv", variation},
}};

void add_aggregates(const Series& series, const TimeUnit& unit, bool has_metric,
                    std::vector<ReportRow>& rows) {
  Values real;
  Values cpu;
  std::map<std::string, Values> counters;
  std::string label;
  for (const Sample& sample : series.samples) {
    if (sample.outcome != Outcome::measured) continue;
    real.push_back(sample.real_ns / unit.nanoseconds);
    cpu.push_back(sample.cpu_ns / unit.nanoseconds);
    for (const auto& [key, value] : sample.counters) counters[key].push_back(value);
    if (label.empty()) label = sample.label;
  }
  std::erase_if(counters, [&](const auto& entry) { return entry.second.size() != real.size(); });

  for (const Statistic& statistic : kStatistics) {
    ReportRow row{.name = series.name + "_" + statistic.name,
                  .aggregate = statistic.name,
                  .unit = unit,
                  .real_time = statistic.of(real),
                  .cpu_time = statistic.of(cpu),
                  .sample = {.iterations = static_cast<std::int64_t>(real.size()), .label = label},
                  .has_metric = has_metric};
    for (const auto& [key, values] : counters) row.sample.counters[key] = statistic.of(values);
    rows.push_back(std::move(row));
  }
}

}  // namespace

std::vector<ReportRow> report_rows(const Series& series, const RowStyle& style) {
  const TimeUnit unit = series.metric.unit == Unit::time ? style.unit : TimeUnit{"ns", 1};
  const bool has_aggregates = series.count(Outcome::measured) >= 2;
  std::vector<ReportRow> rows;
  for (std::size_t index = 0; index < series.samples.size(); ++index) {
    const Sample& sample = series.samples[index];
    if (style.aggregates_only && has_aggregates && sample.outcome == Outcome::measured) continue;
    rows.push_back({.name = series.name,
                    .repetition_index = index,
                    .unit = unit,
                    .real_time = sample.real_ns / unit.nanoseconds,
                    .cpu_time = sample.cpu_ns / unit.nanoseconds,
                    .sample = sample});
  }
  if (has_aggregates) add_aggregates(series, unit, style.aggregates_only, rows);
  return rows;
}

}  // namespace graphbench
