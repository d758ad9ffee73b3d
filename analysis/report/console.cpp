#include <fmt/format.h>

#include <cmath>

#include "analysis/report/run_text.h"
#include "support/display.h"

namespace graphbench {
namespace {

constexpr std::string_view kLayout = "{:<{}} {:>13} {:>15} {:>12}";
constexpr std::size_t kFigureColumns = 43;

std::string heading(const Run& run) {
  std::string text = fmt::format("{}\nRun on ({} X {} MHz CPU s)\n", printable(run.fact(kDateKey)),
                                 run.processor.count, run.processor.mhz);
  for (const char* key : {kCommandKey, kGpuNameKey, kKernelModuleKey, kDriverLibraryKey,
                          kRuntimeVersionKey, kCuptiLibraryKey, kCommitKey, kSeedKey}) {
    if (!run.fact(key).empty()) text += fmt::format("{}: {}\n", key, printable(run.fact(key)));
  }
  for (const auto& [key, value] : run.user_context) {
    text += fmt::format("{}: {}\n", printable(key), printable(value));
  }
  return text;
}

std::string figure(double value, const ReportRow& row, std::string_view unit) {
  if (row.is_fraction()) return fmt::format("{:.2f} % ", 100 * value);
  return fmt::format("{} {:<2}", short_number(value), unit);
}

std::string counter_text(double value, const ReportRow& row) {
  if (row.is_fraction()) return fmt::format("{:.2f}%", 100 * value);
  return value == std::floor(value) ? fmt::format("{:.0f}", value) : short_number(value);
}

std::string row_line(const ReportRow& row, Unit unit, std::size_t width, bool colour) {
  const Sample& sample = row.sample;
  const std::string name = printable(row.name);
  if (sample.outcome != Outcome::measured) {
    const bool failed = sample.outcome == Outcome::failed;
    const std::string line =
        fmt::format("{:<{}} {}: '{}'", name, width, failed ? "ERROR OCCURRED" : "SKIPPED",
                    printable(sample.message));
    return colour && failed ? "\x1b[31m" + line + "\x1b[0m" : line;
  }
  const std::string_view of_amount = unit == Unit::bytes ? "B" : "";
  std::string line =
      fmt::format(kLayout, name, width,
                  figure(row.real_time, row, unit == Unit::time ? row.unit.name : of_amount),
                  figure(row.cpu_time, row, row.unit.name), sample.iterations);
  for (const auto& [key, value] : sample.counters) {
    line += fmt::format(" {}={}", printable(key), counter_text(value, row));
  }
  if (!sample.label.empty()) line += " " + printable(sample.label);
  return colour && row.aggregate == "median" ? "\x1b[32m" + line + "\x1b[0m" : line;
}

}  // namespace

std::string run_console(const Run& run, const RowStyle& style, bool colour) {
  // A program may have thousands of graphs, and its summary picks those that matter.
  constexpr std::size_t kMostProgramRows = 200;
  if (!run.fact(kCommandKey).empty() && run.series.size() > kMostProgramRows) {
    return fmt::format("{}The {} rows are too many to show; --benchmark_out keeps them.\n{}",
                       heading(run), run.series.size(), run_summary(run));
  }
  std::size_t width = 0;
  for (const Series& series : run.series) width = std::max(width, printable(series.name).size());
  width += std::string_view("_stddev").size();

  const std::string rule(width + kFigureColumns, '-');
  std::string text =
      fmt::format("{0}{1}\n{2} UserCounters...\n{1}\n", heading(run), rule,
                  fmt::format(kLayout, "Benchmark", width, "Time", "CPU", "Iterations"));
  for (const Series& series : run.series) {
    for (const ReportRow& row : report_rows(series, style)) {
      text += row_line(row, series.metric.unit, width, colour) + "\n";
    }
  }
  return text + run_summary(run);
}

}  // namespace graphbench
