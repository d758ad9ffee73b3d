#include <algorithm>
#include <array>

#include "analysis/report/sections.h"
#include "analysis/report/state_table.h"
#include "analysis/report/waterfall_chart.h"
#include "analysis/statistics/estimates.h"
#include "model/program.h"

namespace graphbench::report {
namespace {

std::vector<WaterfallBar> bars_of(const StateTable& grid, std::string_view state) {
  constexpr std::array<std::string_view, 10> kPhases = {
      "Process", "BeforeDriver", "LoadDriver",  "ProfilerAttach", "cuInit",
      "Context", "ModuleLoad",   "FirstKernel", "Runtime",        "Exit"};
  std::vector<WaterfallBar> bars;
  for (const std::string_view phase : kPhases) {
    const auto line = std::ranges::find_if(grid.lines, [&](const StateTable::Line& each) {
      return each.name == fmt::format("Init/{}", phase) ||
             each.name == fmt::format("{}{}", kProgramFamily, phase);
    });
    const Series* series = line != grid.lines.end() ? line->find(state) : nullptr;
    if (series == nullptr || series->count(Outcome::measured) == 0) continue;
    const MedianInterval time = median_interval(series->real_times());
    bars.push_back({std::string(phase), time.median, {{time.low, time.high}}});
  }
  return bars;
}

}  // namespace

Html waterfall(const TitledRuns& runs) {
  std::vector<std::pair<std::string, std::vector<WaterfallBar>>> all;
  double longest = 1;
  for (const TitledRun& each : runs) {
    // The page already draws this run's audit, whose account covers the whole start.
    if (runs.size() <= 2 && each.run->context.contains(kAuditKey)) continue;
    const StateTable grid = make_state_table(*each.run, {Stage::startup});
    for (const std::string_view state : grid.states) {
      if (runs.size() > 1 && state != kNoProfiler) continue;
      all.emplace_back(runs.size() > 1 ? each.title : fmt::format("profiler:{}", state),
                       bars_of(grid, state));
      longest = std::max(longest, waterfall_length(all.back().second));
    }
  }
  Html charts;
  for (const auto& [title, bars] : all) {
    if (!bars.empty()) charts += waterfall_chart(title, bars, longest, /*label_width=*/105);
  }
  return section("Start-up",
                 "The median of each phase, laid end to end on one scale. The line at the end of a "
                 "bar is the interval of its median.",
                 charts.empty() ? charts : html("<div class=charts>{}</div>", charts));
}

}  // namespace graphbench::report
