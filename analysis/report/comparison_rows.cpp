#include <algorithm>

#include "analysis/compare/comparison_output.h"
#include "analysis/report/sections.h"

namespace graphbench::report {
namespace {

using Times = std::map<std::string_view, std::vector<double>>;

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

Html comparison_rows(const Comparison& comparison, const Run& base, const Run& next) {
  Times base_times = times_by_name(base);
  Times new_times = times_by_name(next);
  HtmlRow heading = text_row(comparison_heading());
  heading.back() = html("Samples");
  std::vector<HtmlRow> notable = {heading};
  std::vector<HtmlRow> others = {heading};
  for (const RowComparison& row : comparison.rows) {
    const Judgement& judgement = row.judgement;
    HtmlRow cells = text_row(comparison_cells(row));
    if (judgement.gate != Gate::pass) cells[0] = html("<b class=bad>{}</b>", cells[0]);
    cells[1] += html("<div class=note>{}</div>", cells.back());
    cells.back() = samples(row.metric.unit, base_times[row.name], new_times[row.name]);
    const bool is_notable = judgement.gate != Gate::pass || row.has_failures ||
                            judgement.verdict == Verdict::improved ||
                            judgement.verdict == Verdict::fixed;
    (is_notable ? notable : others).push_back(std::move(cells));
  }
  constexpr std::string_view kAlignment = "llrrrrl";
  Html body = notable.size() > 1 ? table(notable, kAlignment) : Html();
  if (others.size() > 1)
    body +=
        folded(counted(others.size() - 1, "row") + " with no finding", table(others, kAlignment));
  return section(
      "Rows",
      "The worst first. The base's samples are rings, and the new run's are squares below them.",
      body);
}

}  // namespace graphbench::report
