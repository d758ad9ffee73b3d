#include <fmt/format.h>

#include <set>

#include "analysis/formats/run_writers.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

std::string csv_line(const ReportRow& row, const std::set<std::string>& counters) {
  const Sample& sample = row.sample;
  std::string line = csv_text(row.name);
  if (sample.outcome == Outcome::measured) {
    line += fmt::format(",{},{},{},{},,,{},,", sample.iterations, row.real_time, row.cpu_time,
                        row.is_fraction() ? "" : row.unit.name,
                        sample.label.empty() ? "" : csv_text(sample.label));
  } else {
    line +=
        fmt::format(",,,,,,,,{},{}", sample.outcome == Outcome::failed, csv_text(sample.message));
  }
  for (const std::string& key : counters) {
    const auto found = sample.counters.find(key);
    line += found != sample.counters.end() ? fmt::format(",{}", found->second) : ",";
  }
  return line + "\n";
}

}  // namespace

std::string csv_number(std::optional<double> value) {
  return value && std::isfinite(*value) ? fmt::to_string(*value) : "";
}

std::string csv_text(std::string_view text) {
  std::string field = "\"";
  if (trimmed(text).find_first_of("=+-@") == 0) field += '\'';
  for (const char character : printable(text)) field.append(character == '"' ? 2 : 1, character);
  return field + '"';
}

std::string run_csv(const Run& run, const RowStyle& style) {
  std::set<std::string> counters;
  for (const Series& series : run.series) {
    for (const Sample& sample : series.samples) {
      for (const auto& counter : sample.counters) counters.insert(counter.first);
    }
  }
  std::string text =
      "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
      "error_occurred,error_message";
  for (const std::string& key : counters) text += "," + csv_text(key);
  text += '\n';
  for (const Series& series : run.series) {
    for (const ReportRow& row : report_rows(series, style)) {
      text += csv_line(row, counters);
    }
  }
  return text;
}

}  // namespace graphbench
