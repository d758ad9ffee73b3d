#include <algorithm>

#include "analysis/compare/comparison_output.h"
#include "analysis/report/page.h"
#include "analysis/report/sections.h"

namespace graphbench::report {
namespace {

using Times = std::map<std::string, std::vector<double>>;

Times times_by_name(const Run& run) {
  Times times;
  for (const Series& series : run.series) times[series.name] = series.real_times();
  return times;
}

/// The base's samples above the new run's, on one axis.
Html samples(Unit unit, const std::vector<double>& base, const std::vector<double>& next) {
  std::vector<double> all = base;
  all.insert(all.end(), next.begin(), next.end());
  if (all.empty()) return {};
  const double least = std::ranges::min(all);
  const double most = std::ranges::max(all);
  const auto x = [&](double time) {
    return most > least ? 58 + 134 * (time - least) / (most - least) : 125;
  };
  Html shapes =
      html(R"(<text x="50" y="17" text-anchor="end">{}</text><text x="200" y="17">{}</text>)",
           value_text(unit, least), value_text(unit, most));
  for (const double time : base)
    shapes += html(R"(<circle class="s0 hollow" cx="{:.1f}" cy="7" r="3"/>)", x(time));
  for (const double time : next)
    shapes += html(R"(<rect class="s1" x="{:.1f}" y="16" width="5" height="5"/>)", x(time) - 2.5);
  return html(
      R"(<svg class=samples viewBox="0 0 250 26" role="img" aria-label="{} base and {} new samples">{}</svg>)",
      base.size(), next.size(), shapes);
}

}  // namespace

Html comparison_section(const Comparison& comparison, const Run& base, const Run& next) {
  Times base_times = times_by_name(base);
  Times new_times = times_by_name(next);
  std::map<std::string_view, Unit> units;
  for (const RowComparison& row : comparison.rows) units[row.name] = row.metric.unit;
  const auto draw_samples = [&](const Cells& cells, bool is_heading, HtmlRow& row) {
    if (is_heading) {
      row.back() = html("Samples: the base's rings, the new run's squares");
      return;
    }
    const std::string& name = cells[1];
    row[1] += html("<div class=note>{}</div>", row.back());
    row.back() = samples(units.at(name), base_times[name], new_times[name]);
  };
  return description_section(published_description(comparison), draw_samples);
}

}  // namespace graphbench::report
