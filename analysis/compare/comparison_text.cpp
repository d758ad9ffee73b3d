#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare/comparison_output.h"
#include "model/program.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

std::string ratio_text(double ratio) {
  if (ratio >= 1e6) return fmt::format("{:.1e}", ratio);
  return ratio >= 0.1 && ratio < 10 ? fmt::format("{:.3f}", ratio) : short_number(ratio);
}

/// Rows of one kind, under their heading.
struct Section {
  static constexpr std::string_view kAlignment = "llrrrrl";
  /// After their number.
  std::string_view noun;
  std::string_view rest;
  std::vector<Cells> table;

  [[nodiscard]] std::size_t size() const { return table.empty() ? 0 : table.size() - 1; }
  [[nodiscard]] std::string title() const { return counted(size(), noun) + std::string(rest); }
};

/// The rows, by how much they matter. Only the first two sections are shown unasked.
struct Sections {
  Section notable;
  Section suspect{"row",
                  " that may be slower, but too noisy to settle (these count only under --strict)"};
  Section further{"further row", " with a finding"};
  Section noisy{"row", " with no sign of a slowdown, but too noisy to settle"};
  Section unchanged{"unchanged row"};

  Sections(const Comparison& comparison, bool show_all) {
    constexpr std::size_t kRowsOnAScreen = 10;
    // A program's rows are many, and most of them say the same.
    std::size_t room = comparison.is_of_program ? kRowsOnAScreen / 3 : kRowsOnAScreen;
    if (comparison.is_of_program && comparison.gate == Gate::fail) room = 0;
    for (const RowComparison& row : comparison.rows) {
      Section* section = &section_of(row);
      const bool is_shown = section == &notable || section == &suspect;
      if (is_shown && !show_all && notable.size() + suspect.size() >= room) section = &further;
      if (section->table.empty()) section->table.push_back(comparison_heading());
      section->table.push_back(comparison_cells(row));
    }
  }

  Section& section_of(const RowComparison& row) {
    const Judgement& judgement = row.judgement;
    if (judgement.gate != Gate::pass || row.has_failures) return notable;
    if (judgement.verdict == Verdict::inconclusive) return row.looks_slower ? suspect : noisy;
    if (judgement.verdict == Verdict::skipped) unchanged.noun = "unchanged or skipped row";
    return judgement.verdict >= Verdict::skipped ? unchanged : notable;
  }
};

/// A program's verdict has no table, and a policy needs the rows' names.
std::string failing_rows_text(const Comparison& comparison) {
  std::vector<const RowComparison*> rows;
  for (const RowComparison& row : comparison.rows) {
    if (comparison.is_of_program && row.judgement.gate == Gate::fail) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, {}, [](const RowComparison* row) {
    const Metric& metric = row->metric;
    return std::tuple(row->judgement.verdict, metric.unit != Unit::count, !is_felt_by_user(metric));
  });
  std::vector<std::string> names(rows.size());
  std::ranges::transform(rows, names.begin(), [](const RowComparison* row) {
    return with_rule(row->name, row->judgement.rule);
  });
  return names.empty() ? "" : "Failing rows: " + first_few(names);
}

std::vector<Cells> difference_cells(const std::vector<Difference>& differences) {
  const auto shown = [](const std::string& value) { return value.empty() ? "(not set)" : value; };
  std::vector<Cells> table = {{"What differs", "Base", "New"}};
  for (const Difference& each : differences) {
    table.push_back({each.key, shown(each.base), shown(each.next)});
  }
  return table;
}

constexpr const char* kNoDifference = "The runs record no difference in machine or set-up.\n";

}  // namespace

std::string markdown_table(const std::vector<Cells>& rows, std::string_view alignment) {
  std::string text;
  for (const Cells& row : rows) {
    const bool is_heading = text.empty();
    for (const std::string& cell : row) text += "| " + markdown_text(cell) + " ";
    text += "|\n";
    if (!is_heading) continue;
    for (const char side : alignment) text += side == 'l' ? "| --- " : "| --: ";
    text += "|\n";
  }
  return text;
}

std::string folded_markdown_table(const std::string& title, const std::vector<Cells>& rows,
                                  std::string_view alignment) {
  return fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", title,
                     markdown_table(rows, alignment));
}

std::string markdown_verdict(Gate gate, const std::string& reason) {
  return fmt::format("### graphbench: {}\n\n**Result:** {}\n\n", gate_headline(gate),
                     markdown_text(reason));
}

/// A table, or sentences where that would be too wide.
std::string difference_lines(const Comparison& comparison, std::size_t width) {
  if (comparison.differences.empty()) return kNoDifference;
  std::string table = indented_table(difference_cells(comparison.differences), "lll");
  if (fits_width(table, width)) return table;
  std::string text = "What differs\n";
  for (const Difference& each : comparison.differences)
    text += wrapped("  ", difference_text(each), width);
  return text;
}

std::string markdown_warnings(const std::vector<std::string>& warnings) {
  std::string text;
  for (const std::string& warning : warnings)
    text += "\n**Warning:** " + markdown_text(warning) + "\n";
  return text;
}

Cells comparison_heading() {
  return {"Verdict", "Benchmark", "Base", "New", "Ratio", "95% interval", "Reason"};
}

Cells comparison_cells(const RowComparison& row) {
  const auto time = [&](std::optional<double> value) {
    return value ? value_text(row.metric.unit, *value) : "";
  };
  const std::string interval =
      row.interval ? ratio_text(row.interval->front()) + " to " + ratio_text(row.interval->back())
                   : "";
  return {std::string(verdict_name(row.judgement.verdict)),
          row.name,
          time(row.base_ns),
          time(row.new_ns),
          row.ratio ? ratio_text(*row.ratio) : "",
          interval,
          row.judgement.text()};
}

std::string with_verdict(Gate gate, const std::string& reason, const std::string& body,
                         std::size_t width, const std::vector<std::string>& causes) {
  std::string top = wrapped(fmt::format("{}: ", gate_headline(gate)), reason, width);
  for (const std::string& cause : causes) top += wrapped("  ", cause, width);
  return fmt::format("{}\n{}\n{}: {}\n", top, body, gate_headline(gate), printable(reason));
}

std::string comparison_table(const Comparison& comparison, bool show_all, std::size_t width) {
  std::string text =
      difference_lines(comparison, width) + warning_lines(comparison.warnings, width);

  const Sections sections(comparison, show_all);
  const auto table = [&](const Section& section) {
    return "\n" + fitted_table(section.table, Section::kAlignment, width);
  };
  if (sections.notable.size() > 0) text += table(sections.notable);
  if (sections.suspect.size() > 0)
    text += "\n" + sections.suspect.title() + table(sections.suspect);
  if (const std::string failing = failing_rows_text(comparison); !failing.empty() && !show_all) {
    text += "\n" + wrapped("", failing + " (--all lists every row)", width);
  } else {
    for (const Section* each : {&sections.further, &sections.noisy, &sections.unchanged}) {
      if (each->size() > 0)
        text += "\n" + each->title() + (show_all ? table(*each) : " (--all lists them)\n");
    }
  }
  if (!comparison.command.empty())
    text += "\nTo settle it, on that machine:\n  " + printable(comparison.command) + "\n";
  return with_verdict(comparison.gate, comparison.reason, text, width, comparison.causes);
}

std::string comparison_markdown(const Comparison& comparison, bool show_all) {
  std::string text = markdown_verdict(comparison.gate, comparison.reason);
  for (const std::string& cause : comparison.causes) text += "- " + markdown_text(cause) + "\n";
  if (!comparison.causes.empty()) text += "\n";
  text += comparison.differences.empty()
              ? kNoDifference
              : markdown_table(difference_cells(published(comparison.differences)), "lll");
  text += markdown_warnings(comparison.warnings);

  const Sections sections(comparison, show_all);
  if (sections.notable.size() > 0)
    text += "\n" + markdown_table(sections.notable.table, Section::kAlignment);
  if (const std::string failing = failing_rows_text(comparison); !failing.empty() && !show_all)
    return text + "\n" + markdown_text(failing) + "\n";
  for (const Section* each :
       {&sections.further, &sections.suspect, &sections.noisy, &sections.unchanged}) {
    if (each->size() == 0) continue;
    const bool has_table = show_all || !comparison.is_of_program || each == &sections.suspect;
    text += has_table ? folded_markdown_table(each->title(), each->table, Section::kAlignment)
                      : "\n" + each->title() + "\n";
  }
  return text;
}

}  // namespace graphbench
