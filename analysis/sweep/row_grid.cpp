#include "analysis/sweep/row_grid.h"

namespace graphbench::sweep {

std::vector<GridRow> row_grid(const Result& result) {
  std::vector<GridRow> rows;
  std::map<std::string_view, std::size_t> places;
  const auto row_named = [&](const std::string& name) -> GridRow& {
    const auto [entry, is_new] = places.try_emplace(name, rows.size());
    if (is_new) rows.push_back({name, std::vector<GridCell>(result.setups.size())});
    return rows[entry->second];
  };
  for (std::size_t index = 0; index < result.setups.size(); ++index) {
    const SetupResult& setup = result.setups[index];
    if (setup.verdict == SetupVerdict::untestable) continue;
    for (const Series& series : setup.run.series) {
      if (series.samples.empty()) continue;
      GridRow& row = row_named(series.name);
      row.cells[index].series = &series;
      row.has_finding |= series.count(Outcome::failed) > 0;
    }
    if (!setup.comparison) continue;
    for (const RowComparison& compared : setup.comparison->rows) {
      GridRow& row = row_named(compared.name);
      row.cells[index].comparison = &compared;
      row.has_finding |= compared.judgement.gate != Gate::pass || compared.looks_slower ||
                         compared.judgement.verdict == Verdict::improved;
    }
  }
  for (const Boundary& boundary : result.boundaries) {
    for (const std::string& name : boundary.rows) row_named(name).has_finding = true;
  }
  return rows;
}

}  // namespace graphbench::sweep
