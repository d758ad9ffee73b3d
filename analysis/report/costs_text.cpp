#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/report/run_text.h"
#include "analysis/statistics/costs.h"
#include "support/display.h"

namespace graphbench {
namespace {

/// The summary is to stay short; the JSON has every line.
bool is_headline(const CostLine& line) {
  constexpr std::array<std::string_view, 5> kCases = {"Graph/Instantiate", "Graph/LaunchCall",
                                                      "Graph/RoundTrip", "Stream/RoundTrip",
                                                      "Node/RoundTrip"};
  const bool is_wanted =
      line.metric.size_axis() == "trips" || std::ranges::count(kCases, line.metric.case_name) > 0;
  return is_wanted && line.metric.profiler == kNoProfiler;
}

std::string cost_lines_text(const Run& run) {
  std::vector<Cells> rows = {{"", "fixed", "each", "", "off by up to"}};
  for (const CostLine& line : fit_cost_lines(run)) {
    if (!is_headline(line)) continue;
    rows.push_back({without_state(line.name), duration_text(line.fixed_ns),
                    duration_text(line.each_ns),
                    line.metric.size_axis() == "trips" ? "a trip" : "a node",
                    fmt::format("{:.0f}%", 100 * line.worst_error)});
  }
  if (rows.size() == 1) return "";
  return "\nCost by size (lines fitted to the medians; no profiler)\n" +
         indented_table(rows, "lrrl");
}

std::string break_evens_text(const Run& run) {
  std::vector<Cells> rows;
  for (const BreakEven& point : find_break_evens(run)) {
    if (point.profiler != kNoProfiler) continue;
    rows.push_back(
        {without_state(point.name), point.launches ? std::to_string(*point.launches) : "never"});
  }
  if (rows.empty()) return "";
  return "\nLaunches after which a captured graph has paid for itself against a stream\n" +
         indented_table(rows, "l");
}

}  // namespace

std::string costs_text(const Run& run) {
  return cost_lines_text(run) + break_evens_text(run);
}

}  // namespace graphbench
