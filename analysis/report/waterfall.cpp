#include <algorithm>
#include <array>

#include "analysis/report/sections.h"
#include "analysis/report/state_table.h"
#include "analysis/statistics/estimates.h"
#include "model/program.h"

namespace graphbench::report {
namespace {

struct Bar {
  std::string_view phase;
  double begin = 0;
  MedianInterval time;
};

std::vector<Bar> bars_of(const StateTable& grid, std::string_view state) {
  constexpr std::array<std::string_view, 10> kPhases = {
      "Process", "BeforeDriver", "LoadDriver",  "ProfilerAttach", "cuInit",
      "Context", "ModuleLoad",   "FirstKernel", "Runtime",        "Exit"};
  std::vector<Bar> bars;
  double elapsed = 0;
  for (const std::string_view phase : kPhases) {
    const auto line = std::ranges::find_if(grid.lines, [&](const StateTable::Line& each) {
      return each.name == fmt::format("Init/{}", phase) ||
             each.name == fmt::format("{}{}", kProgramFamily, phase);
    });
    const Series* series = line != grid.lines.end() ? line->find(state) : nullptr;
    if (series == nullptr || series->count(Outcome::measured) == 0) continue;
    bars.push_back({phase, elapsed, median_interval(series->real_times())});
    elapsed += bars.back().time.median;
  }
  return bars;
}

Html chart(const std::string& title, const std::vector<Bar>& bars, double longest) {
  constexpr double kBarsLeft = 105;
  constexpr double kLength = 295;
  constexpr std::size_t kLine = 24;
  const auto x = [&](double time) { return kBarsLeft + kLength * time / longest; };
  Html shapes;
  std::size_t y = 0;
  for (const auto& [phase, begin, time] : bars) {
    shapes += html(
        R"(<text x="0" y="{}">{}</text><rect class="s0" x="{:.1f}" y="{}" width="{:.1f}" height="16"/>)",
        y + 16, phase, x(begin), y + 4, std::max(1.0, x(time.median) - kBarsLeft));
    shapes += html(R"(<path class="ink" d="M{:.1f} {}H{:.1f}"/><text x="{:.1f}" y="{}">{}</text>)",
                   x(begin + time.low), y + 12, x(begin + time.high), x(begin + time.high) + 6,
                   y + 16, duration_text(time.median));
    y += kLine;
  }
  return html(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 460 {1}" role="img" aria-label="Start-up phases, {0}">{2}</svg></figure>)",
      title, y + 4, shapes);
}

}  // namespace

Html waterfall(const TitledRuns& runs) {
  std::vector<std::pair<std::string, std::vector<Bar>>> all;
  double longest = 1;
  for (const TitledRun& each : runs) {
    // The page already draws this run's audit, whose account covers the whole start.
    if (runs.size() <= 2 && each.run->context.contains(kAuditKey)) continue;
    const StateTable grid = make_state_table(*each.run, {Stage::startup});
    for (const std::string_view state : grid.states) {
      if (runs.size() > 1 && state != kNoProfiler) continue;
      all.emplace_back(runs.size() > 1 ? each.title : fmt::format("profiler:{}", state),
                       bars_of(grid, state));
      for (const Bar& bar : all.back().second)
        longest = std::max(longest, bar.begin + bar.time.high);
    }
  }
  Html charts;
  for (const auto& [title, bars] : all) {
    if (!bars.empty()) charts += chart(title, bars, longest);
  }
  return section("Start-up",
                 "The median of each phase, laid end to end on one scale. The line at the end of a "
                 "bar is the interval of its median.",
                 charts.empty() ? charts : html("<div class=charts>{}</div>", charts));
}

}  // namespace graphbench::report
