#include <fmt/format.h>

#include <cmath>

#include "analysis/formats/json_output.h"
#include "analysis/formats/report_parser.h"
#include "analysis/formats/run_writers.h"
#include "analysis/statistics/costs.h"
#include "analysis/statistics/failure_rate.h"
#include "model/metric_json.h"

namespace graphbench {
namespace {

/// Where a series stands among the cases, and among the series of its case.
struct Position {
  std::size_t family = 0;
  std::size_t instance = 0;
};

std::string dump(const OutputJson& json, int indent) {
  return json.dump(indent, ' ', false, OutputJson::error_handler_t::replace);
}

OutputJson context_json(const Run& run) {
  OutputJson json = run.context;
  const Processor& processor = run.processor;
  json["num_cpus"] = processor.count;
  json["mhz_per_cpu"] = processor.mhz;
  if (processor.scaling_enabled) json["cpu_scaling_enabled"] = *processor.scaling_enabled;
  json["caches"] = OutputJson::array();
  for (const Processor::Cache& cache : processor.caches) {
    json["caches"].push_back({{"type", cache.type},
                              {"level", cache.level},
                              {"size", cache.size},
                              {"num_sharing", cache.num_sharing}});
  }
  json["load_avg"] = processor.load_average;
  json["json_schema_version"] = 1;
  for (const auto& [given_key, value] : run.user_context) {
    std::string key = given_key;
    // The user's key must not pose as a recorded fact, even one that this run happens to lack.
    while (json.contains(key) || is_recorded_fact(key)) key.insert(0, "user_");
    json[key] = value;
  }
  return json;
}

void add_outcome(const Sample& sample, OutputJson& json) {
  if (sample.outcome == Outcome::failed) {
    json["error_occurred"] = true;
    json["error_message"] = sample.message;
    json["error_phase"] = sample.failure.phase;
    json["error_cause"] = sample.failure.cause;
    json["error_stderr"] = sample.failure.output;
    if (!sample.failure.xids.empty()) json["error_xids"] = sample.failure.xids;
  } else if (sample.outcome == Outcome::skipped) {
    json["skipped"] = true;
    json["skip_message"] = sample.message;
  }
}

OutputJson row_json(const ReportRow& row, const Series& series, Position position) {
  OutputJson json = {{"name", row.name},
                     {"family_index", position.family},
                     {"per_family_instance_index", position.instance},
                     {"run_name", series.name},
                     {"run_type", row.aggregate.empty() ? "iteration" : "aggregate"},
                     {"repetitions", series.samples.size()}};
  if (row.aggregate.empty()) json["repetition_index"] = row.repetition_index;
  json["threads"] = 1;
  if (!row.aggregate.empty()) {
    json["aggregate_name"] = row.aggregate;
    json["aggregate_unit"] = row.is_fraction() ? "percentage" : "time";
  }
  add_outcome(row.sample, json);
  json["iterations"] = row.sample.iterations;
  json["real_time"] = row.real_time;
  json["cpu_time"] = row.cpu_time;
  json["time_unit"] = row.unit.name;
  if (series.metric.unit != Unit::time) json["graphbench_unit"] = series.metric.unit;
  if (!row.sample.label.empty()) json["label"] = row.sample.label;
  for (const auto& [key, value] : row.sample.counters) {
    if (std::isfinite(value)) json.emplace(key, value);  // never in place of a field above
  }
  if (row.has_metric && !series.graph.fingerprint.empty()) {
    json["fingerprint"] = series.graph.fingerprint;
    json["graph_name"] = series.graph.name;
  }
  if (row.has_metric) json[kMetricField] = series.metric;
  return json;
}

/// A list with one entry a line. `entries` each begin with a comma and a newline.
std::string entries_as_list(std::string_view entries) {
  return fmt::format("[{}\n]", entries.substr(entries.empty() ? 0 : 1));
}

std::string failure_rates_json(const Run& run) {
  std::string entries;
  for (const Series& series : run.series) {
    if (!series.metric.is_judged_by_survival() && !series.metric.is_whole_program()) continue;
    const FailureRate rate = failure_rate(series);
    OutputJson json = {{"name", series.name},
                       {"failed", rate.failed},
                       {"trials", rate.trials},
                       {"interval", {rate.low, rate.high}},
                       {"failures", OutputJson::array()}};
    for (const auto& [how, count] : rate.by_phase_and_cause) {
      json["failures"].push_back({{"phase", how.first}, {"cause", how.second}, {"count", count}});
    }
    entries += ",\n" + dump(json, -1);
  }
  return entries_as_list(entries);
}

std::string answers_json(const Run& run) {
  std::string lines;
  for (const CostLine& line : fit_cost_lines(run)) {
    const OutputJson json = {{"name", line.name},
                             {"per", line.metric.size_axis()},
                             {"fixed_ns", line.fixed_ns},
                             {"each_ns", line.each_ns},
                             {"worst_error", line.worst_error}};
    lines += ",\n" + dump(json, -1);
  }
  std::string points;
  for (const BreakEven& point : find_break_evens(run)) {
    const OutputJson json = {
        {"name", point.name},
        {"launches", point.launches ? OutputJson(*point.launches) : OutputJson()}};
    points += ",\n" + dump(json, -1);
  }
  return fmt::format("{{\"cost_lines\": {},\n\"break_even\": {},\n\"failure_rates\": {}}}",
                     entries_as_list(lines), entries_as_list(points), failure_rates_json(run));
}

}  // namespace

std::string JsonWriter::write(const Run& run) {
  rendered_.resize(run.series.size());
  std::string rows;
  std::map<std::string_view, Position> next_of_case;
  for (std::size_t index = 0; index < run.series.size(); ++index) {
    const Series& series = run.series[index];
    Position& position =
        next_of_case.try_emplace(series.metric.case_name, Position{next_of_case.size()})
            .first->second;
    Rendered& rendered = rendered_[index];
    if (rendered.samples != series.samples.size() || rendered.gating != series.metric.gating) {
      rendered = {series.samples.size(), series.metric.gating, ""};
      for (const ReportRow& row : report_rows(series, style_)) {
        rendered.text += ",\n" + dump(row_json(row, series, position), -1);
      }
    }
    ++position.instance;
    rows += rendered.text;
  }
  return fmt::format("{{\n\"context\": {},\n\"graphbench_answers\": {},\n\"benchmarks\": {}\n}}\n",
                     dump(context_json(run), 2), answers_json(run), entries_as_list(rows));
}

}  // namespace graphbench
