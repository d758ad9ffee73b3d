#include <algorithm>

#include "analysis/compare/harm.h"
#include "analysis/report/findings.h"
#include "analysis/report/page.h"
#include "analysis/sweep/row_grid.h"
#include "analysis/sweep/sweep_output.h"

namespace graphbench::sweep {
namespace {

using Part = Description::Part;

bool is_compared(const Result& result) {
  return std::ranges::any_of(result.setups,
                             [](const SetupResult& setup) { return setup.comparison.has_value(); });
}

const char* grid_legend(const Result& result) {
  return is_compared(result)
             ? "The base's median, and each set-up's change from it. ! is a regression, + an "
               "improvement, and ? could not be settled."
             : "Medians. The set-ups ran at different times, so the host's drift is in them.";
}

std::string grid_text(const GridCell& cell) {
  if (cell.series == nullptr) return cell.comparison != nullptr ? "absent" : "";
  const Series& series = *cell.series;
  if (series.count(Outcome::failed) > 0)
    return count_text(summarize_row(series).failures.count) + " failed";
  const std::optional<double> median = series.median_time();
  if (!median) return "skipped";
  if (series.metric.stage == Stage::lifecycle)
    return fmt::format("{} passed", series.count(Outcome::measured));
  if (cell.comparison == nullptr || !cell.comparison->ratio)
    return value_text(series.metric.unit, *median);
  const double ratio = *cell.comparison->ratio;
  return ratio < 2 ? fmt::format("{:+.1f}%", 100 * (ratio - 1)) : short_number(ratio) + "x";
}

char grid_mark(const GridCell& cell) {
  if (cell.comparison == nullptr) return ' ';
  const Judgement& judgement = cell.comparison->judgement;
  if (judgement.gate == Gate::fail) return '!';
  if (judgement.gate == Gate::cannot_judge || cell.comparison->looks_slower) return '?';
  return judgement.verdict == Verdict::improved || judgement.verdict == Verdict::fixed ? '+' : ' ';
}

Part setup_table(const Result& result) {
  Part part{.table = {{"", "Set-up", "Verdict", "Reason"}}, .alignment = "rlll"};
  for (const SetupResult& setup : result.setups) {
    if (setup.verdict == SetupVerdict::fail) part.bad_cells.emplace(part.table.size(), 2);
    part.table.push_back({std::to_string(part.table.size()), setup.name(),
                          std::string(verdict_name(setup.verdict)), setup.reason});
  }
  return part;
}

/// A set-up's column is headed by its number and, with `has_names`, by its flags.
Description describe(const Result& result, bool has_names) {
  constexpr std::size_t kFewRows = 30;
  const std::vector<GridRow> rows = row_grid(result);
  Part shown{.title = grid_legend(result), .table = {{"Benchmark"}}, .alignment = "l"};
  std::vector<std::size_t> columns;
  for (std::size_t index = 0; index < result.setups.size(); ++index) {
    const auto has_cell = [&](const GridRow& row) { return row.cells[index].series != nullptr; };
    if (std::ranges::none_of(rows, has_cell)) continue;
    columns.push_back(index);
    shown.table.front().push_back(
        fmt::format("{} {}", index + 1, has_names ? result.setups[index].name() : " "));
    shown.alignment += 'r';
  }
  Part others = shown;
  for (const GridRow& row : rows) {
    Part& part = row.has_finding || rows.size() <= kFewRows ? shown : others;
    Cells cells = {row.name};
    for (const std::size_t index : columns) {
      const GridCell& cell = row.cells[index];
      if (grid_mark(cell) == '!' ||
          (cell.series != nullptr && cell.series->count(Outcome::failed) > 0))
        part.bad_cells.emplace(part.table.size(), cells.size());
      cells.push_back(fmt::format("{} {}", grid_text(cell), grid_mark(cell)));
    }
    part.table.push_back(std::move(cells));
  }
  others.shown = Description::Shown::folded;
  others.title = counted(others.table.size() - 1, "row") + " with no finding";
  // The legend explains the other rows too, so it stays when none has a finding.
  if (shown.is_left_out() && !rows.empty()) shown.table.clear();
  return {result.gate, result.reason, {}, result.warnings, {setup_table(result), shown, others}};
}

}  // namespace

std::string sweep_table(const Result& result, bool show_all, std::size_t width) {
  return terminal_text(describe(result, false), show_all, width);
}

std::string sweep_markdown(const Result& result) {
  return markdown_document(describe(result, true), false);
}

std::string sweep_page(const Result& result) {
  const auto measured = std::ranges::find_if(result.setups, [](const SetupResult& setup) {
    return setup.run.context.contains(kGpuNameKey);
  });
  return report::verdict_page(
      "sweep", measured != result.setups.end() ? report::run_title(measured->run) : "",
      describe(result, true));
}

}  // namespace graphbench::sweep
