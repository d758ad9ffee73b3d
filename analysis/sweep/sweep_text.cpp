#include <algorithm>

#include "analysis/compare/comparison_output.h"
#include "analysis/compare/harm.h"
#include "analysis/report/findings.h"
#include "analysis/report/page.h"
#include "analysis/sweep/row_grid.h"
#include "analysis/sweep/sweep_output.h"

namespace graphbench::sweep {
namespace {

using report::html;
using report::Html;

constexpr std::string_view kSetupAlignment = "rlll";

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

std::vector<Cells> setup_cells(const Result& result) {
  std::vector<Cells> table = {{"", "Set-up", "Verdict", "Reason"}};
  for (const SetupResult& setup : result.setups) {
    table.push_back({std::to_string(table.size()), setup.name(),
                     std::string(verdict_name(setup.verdict)), setup.reason});
  }
  return table;
}

/// The rows by set-up, in two tables that each have a heading.
struct GridTables {
  std::vector<Cells> shown;
  std::vector<Cells> others;
  std::string alignment = "l";

  /// A heading has a set-up's number, and with `has_names` its flags.
  GridTables(const Result& result, bool show_all, bool has_names) {
    constexpr std::size_t kFewRows = 30;
    const std::vector<GridRow> rows = row_grid(result);
    Cells heading = {"Benchmark"};
    std::vector<std::size_t> columns;
    for (std::size_t index = 0; index < result.setups.size(); ++index) {
      const auto has_cell = [&](const GridRow& row) { return row.cells[index].series != nullptr; };
      if (std::ranges::none_of(rows, has_cell)) continue;
      columns.push_back(index);
      heading.push_back(
          fmt::format("{} {}", index + 1, has_names ? result.setups[index].name() : " "));
      alignment += 'r';
    }
    shown = others = {heading};
    for (const GridRow& row : rows) {
      const bool is_shown = show_all || row.has_finding || rows.size() <= kFewRows;
      Cells& cells = (is_shown ? shown : others).emplace_back(Cells{row.name});
      for (const std::size_t index : columns)
        cells.push_back(
            fmt::format("{} {}", grid_text(row.cells[index]), grid_mark(row.cells[index])));
    }
  }

  [[nodiscard]] std::string others_title() const {
    return counted(others.size() - 1, "row") + " with no finding";
  }
};

Html html_table(const std::vector<Cells>& rows, std::string_view alignment) {
  std::vector<report::HtmlRow> marked;
  for (const Cells& row : rows) {
    report::HtmlRow& cells = marked.emplace_back();
    for (const std::string& cell : row) {
      const bool is_bad = marked.size() > 1 &&
                          (cell == "fail" || (alignment.back() == 'r' && !cells.empty() &&
                                              (cell.ends_with('!') || cell.ends_with("failed  "))));
      cells.push_back(is_bad ? html("<b class=bad>{}</b>", cell) : html("{}", cell));
    }
  }
  return report::table(marked, alignment);
}

}  // namespace

std::string sweep_table(const Result& result, bool show_all, std::size_t width) {
  std::string text = warning_lines(result.warnings, width) +
                     fitted_table(setup_cells(result), kSetupAlignment, width);
  const GridTables grid(result, show_all, false);
  if (grid.shown.size() > 1)
    text += fmt::format("\n{}{}", wrapped("", grid_legend(result), width),
                        split_table(grid.shown, width));
  if (grid.others.size() > 1) text += fmt::format("\n{} (--all lists them)\n", grid.others_title());
  return with_verdict(result.gate, result.reason, text, width);
}

std::string sweep_markdown(const Result& result) {
  std::string text = markdown_verdict(result.gate, result.reason) +
                     markdown_table(setup_cells(result), kSetupAlignment) +
                     markdown_warnings(result.warnings);
  const GridTables grid(result, false, true);
  if (grid.shown.size() > 1)
    text +=
        fmt::format("\n{}\n\n{}", grid_legend(result), markdown_table(grid.shown, grid.alignment));
  if (grid.others.size() > 1)
    text += folded_markdown_table(grid.others_title(), grid.others, grid.alignment);
  return text;
}

std::string sweep_page(const Result& result) {
  const auto measured = std::ranges::find_if(result.setups, [](const SetupResult& setup) {
    return setup.run.context.contains(kGpuNameKey);
  });
  Html body = report::verdict_heading(
      "graphbench sweep", measured != result.setups.end() ? report::run_title(measured->run) : "",
      result.gate, result.reason, result.warnings);
  body += report::section("Set-ups", "Each is judged against the base.",
                          html_table(setup_cells(result), kSetupAlignment));
  const GridTables grid(result, false, true);
  Html rows = grid.shown.size() > 1 ? html_table(grid.shown, grid.alignment) : Html();
  if (grid.others.size() > 1)
    rows += report::folded(grid.others_title(), html_table(grid.others, grid.alignment));
  body += report::section("Rows", grid_legend(result), rows);
  return report::whole_page("sweep", body);
}

}  // namespace graphbench::sweep
