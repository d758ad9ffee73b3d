#include "analysis/formats/run_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "analysis/formats/distinct_names.h"
#include "analysis/formats/json_output.h"
#include "analysis/formats/json_text.h"
#include "analysis/formats/report_parser.h"
#include "analysis/formats/rows.h"
#include "analysis/formats/run_files.h"
#include "analysis/formats/text_file.h"
#include "model/metric_json.h"
#include "model/privacy.h"
#include "model/program.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench {
namespace {

bool is_counter(std::string_view key) {
  constexpr std::array<std::string_view, 8> kOwnNumbers = {
      "family_index", "per_family_instance_index",
      "repetitions",  "repetition_index",
      "threads",      "iterations",
      "real_time",    "cpu_time"};
  return std::ranges::find(kOwnNumbers, key) == kOwnNumbers.end();
}

Sample read_sample(const RowFields& row) {
  Counters step;
  for (const auto& [key, value] : row.fields()) {
    if (key == kStepCounter && std::holds_alternative<double>(value))
      step[kStepCounter] = std::get<double>(value);
  }
  if (row.flag("error_occurred")) {
    return {.outcome = Outcome::failed,
            .counters = step,
            .message = row.text("error_message"),
            .failure = {.phase = row.text("error_phase"),
                        .cause = row.text("error_cause"),
                        .output = row.text("error_stderr"),
                        .xids = row.text("error_xids")}};
  }
  if (row.flag("skipped")) {
    return {.outcome = Outcome::skipped, .counters = step, .message = row.text("skip_message")};
  }
  if (!row.has("real_time")) row.fail(R"(it has no "real_time")");
  // The oldest versions wrote nanoseconds, and no unit.
  const auto unit_name = row.get<std::string>("time_unit", "ns");
  const std::optional<TimeUnit> unit = find_time_unit(unit_name);
  if (!unit) row.fail(fmt::format("the time unit '{}' is not ns, us, ms or s", unit_name));

  constexpr double kMostIterations = 1e18;
  Sample sample{
      .real_ns = row.get("real_time", std::nan("")) * unit->nanoseconds,
      .cpu_ns = row.get("cpu_time", 0.0) * unit->nanoseconds,
      .iterations = std::llround(std::clamp(row.get("iterations", 0.0), 0.0, kMostIterations)),
      .label = row.text("label")};
  if (!std::isfinite(sample.real_ns) || sample.real_ns < 0) {
    return {.outcome = Outcome::failed, .message = "its time is negative or not a finite number"};
  }
  for (const auto& [key, value] : row.fields()) {
    const auto* number = std::get_if<double>(&value);
    if (number != nullptr && is_counter(key)) sample.counters[key] = *number;
  }
  return sample;
}

Metric read_metric(const ParsedRow& parsed, const RowFields& row) {
  OutputJson json = Metric();
  for (const auto& [key, value] : parsed.metric) {
    if (const auto* text = std::get_if<std::string>(&value)) json[key] = *text;
    if (const auto* number = std::get_if<double>(&value)) json[key] = *number;
  }
  for (const auto& [key, value] : parsed.axes) {
    if (const auto* text = std::get_if<std::string>(&value)) json["axes"][key] = *text;
  }
  if (json["threshold"] < 0) row.fail("its threshold is negative");
  if (const double drift = json.value("drift", 0.0); drift < 0 || drift > 1)
    row.fail("its drift is not from 0 to 1");
  return json;
}

/// Renames another project's counters that have the name of one that graphbench judges, since they
/// mean something else.
void set_counters_aside(Series& series) {
  for (Sample& sample : series.samples) {
    Counters renamed;
    for (const auto& [key, value] : sample.counters)
      renamed[is_judged_counter(key) ? "user_" + key : key] = value;
    sample.counters = std::move(renamed);
  }
}

/// Recovers the processor from the context, so that a run which is written again describes the same
/// host.
Processor read_processor(const Context& context) {
  const auto number = [&](const char* key) {
    const long value = std::strtol(value_in(context, key).c_str(), nullptr, 10);
    return static_cast<int>(std::clamp(value, 0L, 1'000'000L));
  };
  Processor processor{.count = number("num_cpus"), .mhz = number("mhz_per_cpu")};
  if (const std::string scaling = value_in(context, "cpu_scaling_enabled"); !scaling.empty())
    processor.scaling_enabled = scaling == "true";
  return processor;
}

class RunBuilder {
 public:
  void add(const ParsedRow& parsed) {
    const RowFields row(parsed.fields, rows_++);
    const auto name = row.get<std::string>("name", "");
    if (name.empty()) row.fail(R"(it has no "name")");
    // Complexity fits are not measurements. In a row with a time, these names are counters.
    if (!row.has("real_time") && (row.has("big_o") || row.has("rms"))) return;
    has_run_types_ |= !row.text("run_type").empty();
    if (row.text("run_type") != "aggregate") {
      const std::string own =
          has_run_types_ ? names_.of(name, row, false) : names_.of_unmarked(name, row);
      described(own, parsed, row).samples.push_back(read_sample(row));
      return;
    }
    const std::size_t cut = name.rfind('_');
    const auto statistic = row.get_unless_counter("aggregate_name", name.substr(cut + 1));
    if (statistic == "median" || statistic == "mean") {
      const std::string stem =
          names_.of(row.get_unless_counter("run_name", name.substr(0, cut)), row, true);
      add_aggregate(described(stem, parsed, row).name, statistic, read_sample(row));
    }
  }

  Run finish(Context context) {
    if (!has_run_types_) find_aggregates_by_name();
    std::size_t aggregated = 0;
    for (auto& [name, aggregate] : aggregates_) {
      if (series(name).count(Outcome::measured) > 0) continue;
      series(name).samples.push_back(std::move(aggregate));
      ++aggregated;
    }
    std::erase_if(run_.series, [](const Series& each) { return each.samples.empty(); });
    if (aggregated > 0) {
      run_.caveats.push_back(
          fmt::format("it has only aggregates for {}, so each counts as one sample",
                      counted(aggregated, "row")));
    }
    if (const std::vector<std::string> shared = names_.shared(); !shared.empty())
      run_.caveats.push_back("benchmarks that share a name are numbered in their order: " +
                             first_few(shared));
    run_.context = std::move(context);
    for (Series& each : run_.series) {
      if (described_.contains(each.name)) continue;
      // The output of a worker that was run by hand has no schema key. Only its row names show that
      // it is ours.
      const bool is_ours = run_.is_ours() || each.name.find("/profiler:") != std::string::npos;
      each.metric = is_ours ? release_one_metric(each.name) : plain_metric(each.name);
      if (!is_ours) set_counters_aside(each);
    }
    run_.processor = read_processor(run_.context);
    upgrade_program_rows(run_);
    mask_credentials(run_);
    return std::move(run_);
  }

 private:
  Series& series(const std::string& name) { return index_.find_or_add(run_, name); }

  /// Returns the named series. It takes its metric from the first of its rows that has one.
  Series& described(const std::string& name, const ParsedRow& parsed, const RowFields& row) {
    try {
      if (!parsed.metric.empty() && described_.insert(name).second) {
        series(name).metric = read_metric(parsed, row);
        series(name).graph = {row.text("fingerprint"), row.text("graph_name")};
      }
    } catch (const OutputJson::exception& error) {
      row.fail(fmt::format(R"("{}": {})", kMetricField, parser_message(error.what())));
    }
    return series(name);
  }

  void add_aggregate(const std::string& name, const std::string& statistic, Sample sample) {
    series(name);  // adds the series now, to keep the file's order
    if (statistic == "median" || !aggregates_.contains(name)) aggregates_[name] = std::move(sample);
  }

  /// Before 2018 only a suffix marked an aggregate. One "_mean" alone may be a benchmark's name.
  void find_aggregates_by_name() {
    constexpr std::string_view kSuffix = "_stddev";
    std::set<std::string> stems;
    for (const Series& each : run_.series) {
      if (!each.name.ends_with(kSuffix)) continue;
      const std::string stem = each.name.substr(0, each.name.size() - kSuffix.size());
      if (index_.contains(stem + "_mean")) stems.insert(stem);
    }
    for (const std::string& stem : stems) {
      for (const std::string statistic : {"mean", "median", "stddev"}) {
        const auto samples =
            std::exchange(series(fmt::format("{}_{}", stem, statistic)).samples, {});
        if (!samples.empty() && statistic != "stddev") add_aggregate(stem, statistic, samples[0]);
      }
    }
  }

  Run run_;
  SeriesIndex index_;
  DistinctNames names_;
  std::map<std::string, Sample> aggregates_;
  std::set<std::string> described_;
  std::size_t rows_ = 0;
  bool has_run_types_ = false;
};

Run parse_strict_run(std::string_view text) {
  RunBuilder builder;
  Run run = builder.finish(parse_report(text, [&](const ParsedRow& row) { builder.add(row); }));
  if (run.is_ours() && run.fact(kSchemaKey) != kSchemaVersion) {
    throw ContentError(fmt::format("context: its {} is '{}', and this graphbench reads up to {}",
                                   kSchemaKey, run.fact(kSchemaKey), kSchemaVersion));
  }
  return run;
}

Run parse_named_run(const std::filesystem::path& path, std::string_view text) {
  try {
    return parse_run(text);
  } catch (const ContentError& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

/// Describes the failed attempt in `file`. Returns an empty text if there is none, or if it is
/// older than the run. Our dates are in UTC, so they can be compared as texts.
std::string describe_attempt(const std::filesystem::path& file, const Run& run) {
  std::error_code absent;
  if (!std::filesystem::exists(file, absent)) return "";
  const Run attempt = parse_named_run(file, read_text_file(file));
  if (attempt.fact(kDateKey) < run.fact(kDateKey)) return "";
  return fmt::format("the run of {} measured nothing, and left these earlier results ({}): {}",
                     attempt.fact(kDateKey), file.filename().string(),
                     attempt.fact(kIncompleteReasonKey));
}

}  // namespace

bool is_doctor_report(std::string_view text) {
  // A results file could have that key too, among a user's context, but it would also have
  // "benchmarks".
  return text.find(R"("graphbench_doctor_schema")") != std::string_view::npos &&
         text.find(R"("benchmarks")") == std::string_view::npos;
}

Run parse_run(std::string_view text) {
  if (is_doctor_report(text))
    throw ContentError("it is a report of doctor's, which has no benchmarks; only report shows it");
  try {
    return parse_strict_run(text);
  } catch (const JsonSyntaxError&) {
    // The repair is many times slower than the parser, and our own files never need it.
    return parse_strict_run(repaired_json(text));
  }
}

Run read_run_file(const std::filesystem::path& path) {
  return read_run_text(path, read_text_file(path));
}

Run read_run_text(const std::filesystem::path& path, std::string_view text) {
  Run run = parse_named_run(path, text);
  run.failed_attempt = describe_attempt(attempt_file(path), run);
  return run;
}

}  // namespace graphbench
