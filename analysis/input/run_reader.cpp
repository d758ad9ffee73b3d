#include "analysis/input/run_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "analysis/input/json_text.h"
#include "analysis/input/report_parser.h"
#include "analysis/input/text_file.h"
#include "analysis/series_index.h"
#include "analysis/text.h"
#include "analysis/time_unit.h"
#include "support/errors.h"

namespace graphbench {
namespace {

/// Typed access to one row's fields, with errors that say which row.
class Row {
 public:
  Row(const Fields& fields, std::size_t index) : fields_(fields), index_(index) {}

  [[nodiscard]] const Fields& fields() const { return fields_; }
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }

  /// `absent` stands in for a field that is missing or null.
  template <typename Value>
  Value get(std::string_view key, Value absent) const {
    const Field* field = find(key);
    if (field == nullptr || std::holds_alternative<std::monostate>(*field)) return absent;
    if (const auto* value = std::get_if<Value>(field)) return *value;
    constexpr std::array kKinds = {"", "true or false", "a number", "a string"};
    fail(fmt::format(R"("{}" is not {})", key, kKinds.at(Field(absent).index())));
  }

  [[nodiscard]] std::string text(std::string_view key) const { return get<std::string>(key, ""); }

  [[noreturn]] void fail(std::string_view cause) const {
    const auto* name = std::get_if<std::string>(find("name"));
    throw ContentError(fmt::format("benchmarks[{}]{}: {}", index_,
                                   name != nullptr ? " (" + *name + ")" : "", cause));
  }

 private:
  [[nodiscard]] const Field* find(std::string_view key) const {
    const auto found = std::ranges::find(fields_, key, &Fields::value_type::first);
    return found != fields_.end() ? &found->second : nullptr;
  }

  const Fields& fields_;
  std::size_t index_;
};

bool is_counter(std::string_view key) {
  constexpr std::array<std::string_view, 8> kOwnNumbers = {
      "family_index", "per_family_instance_index",
      "repetitions",  "repetition_index",
      "threads",      "iterations",
      "real_time",    "cpu_time"};
  return std::ranges::find(kOwnNumbers, key) == kOwnNumbers.end();
}

Sample read_sample(const Row& row) {
  if (row.get("error_occurred", false)) {
    return {.outcome = Outcome::failed,
            .message = row.text("error_message"),
            .error_phase = row.text("error_phase"),
            .error_cause = row.text("error_cause"),
            .error_stderr = row.text("error_stderr"),
            .error_xids = row.text("error_xids")};
  }
  if (row.get("skipped", false)) {
    return {.outcome = Outcome::skipped, .message = row.text("skip_message")};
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

class RunBuilder {
 public:
  void add(const Fields& fields) {
    const Row row(fields, rows_++);
    const std::string name = row.text("name");
    if (name.empty()) row.fail(R"(it has no "name")");
    // Complexity fits are not measurements.
    if (row.has("big_o") || row.has("rms")) return;
    has_run_types_ |= row.has("run_type");
    if (row.text("run_type") != "aggregate") {
      series(name).samples.push_back(read_sample(row));
      return;
    }
    const std::size_t cut = name.rfind('_');
    const auto statistic = row.get("aggregate_name", name.substr(cut + 1));
    if (statistic == "median" || statistic == "mean") {
      add_aggregate(row.get("run_name", name.substr(0, cut)), statistic, read_sample(row));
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
    run_.context = std::move(context);
    return std::move(run_);
  }

 private:
  Series& series(const std::string& name) { return index_.find_or_add(run_, name); }

  void add_aggregate(const std::string& name, const std::string& statistic, Sample sample) {
    series(name);  // keeps its place in the order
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
  std::map<std::string, Sample> aggregates_;
  std::size_t rows_ = 0;
  bool has_run_types_ = false;
};

}  // namespace

Run parse_run(std::string_view text) {
  RunBuilder builder;
  Run run = builder.finish(
      parse_report(extract_json(text), [&](const Fields& fields) { builder.add(fields); }));
  if (run.is_ours() && run.fact(kSchemaKey) != kSchemaVersion) {
    throw ContentError(fmt::format("context: its {} is '{}', and this graphbench reads up to {}",
                                   kSchemaKey, run.fact(kSchemaKey), kSchemaVersion));
  }
  return run;
}

Run read_run_file(const std::filesystem::path& path) {
  try {
    return parse_run(read_text_file(path));
  } catch (const ContentError& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace graphbench
