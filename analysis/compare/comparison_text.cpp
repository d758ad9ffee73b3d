#include <fmt/format.h>

#include "analysis/compare/comparison_output.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

std::string ratio_text(double ratio) {
  if (ratio >= 1e6) return fmt::format("{:.1e}", ratio);
  return ratio >= 0.1 && ratio < 10 ? fmt::format("{:.3f}", ratio) : short_number(ratio);
}

/// The rows under their heading, in four tables by how much they matter.
struct Sections {
  static constexpr std::string_view kAlignment = "llrrrrl";
  std::vector<Cells> notable;
  std::vector<Cells> suspect;
  std::vector<Cells> noisy;
  std::vector<Cells> unchanged;
  bool has_skipped = false;

  explicit Sections(const Comparison& comparison) {
    for (const RowComparison& row : comparison.rows) {
      std::vector<Cells>& table = section_of(row);
      if (table.empty()) table.push_back(comparison_heading());
      table.push_back(comparison_cells(row));
    }
  }

  std::vector<Cells>& section_of(const RowComparison& row) {
    const Judgement& judgement = row.judgement;
    if (judgement.gate != Gate::pass || row.has_failures) return notable;
    if (judgement.verdict == Verdict::inconclusive) return row.looks_slower ? suspect : noisy;
    has_skipped |= judgement.verdict == Verdict::skipped;
    return judgement.verdict >= Verdict::skipped ? unchanged : notable;
  }

  [[nodiscard]] std::string suspect_title() const {
    return counted(suspect.size() - 1, "row") +
           " that may be slower, but too noisy to settle (these count only under --strict)";
  }
  [[nodiscard]] std::string noisy_title() const {
    return counted(noisy.size() - 1, "row") +
           " with no sign of a slowdown, but too noisy to settle";
  }
  [[nodiscard]] std::string unchanged_title() const {
    return counted(unchanged.size() - 1,
                   has_skipped ? "unchanged or skipped row" : "unchanged row");
  }
};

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
          row.judgement.reason};
}

std::string with_verdict(Gate gate, const std::string& reason, const std::string& body,
                         std::size_t width) {
  return fmt::format("{}\n{}\n{}: {}\n",
                     wrapped(fmt::format("{}: ", gate_headline(gate)), reason, width), body,
                     gate_headline(gate), printable(reason));
}

std::string comparison_table(const Comparison& comparison, bool show_all, std::size_t width) {
  std::string text =
      difference_lines(comparison, width) + warning_lines(comparison.warnings, width);

  const Sections sections(comparison);
  const auto table = [&](const std::vector<Cells>& rows) {
    return fitted_table(rows, Sections::kAlignment, width);
  };
  if (!sections.notable.empty()) text += "\n" + table(sections.notable);
  if (!sections.suspect.empty())
    text += fmt::format("\n{}\n{}", sections.suspect_title(), table(sections.suspect));
  const auto on_request = [&](const std::vector<Cells>& rows) {
    return show_all ? "\n" + table(rows) : " (--all lists them)\n";
  };
  if (!sections.noisy.empty()) text += "\n" + sections.noisy_title() + on_request(sections.noisy);
  if (!sections.unchanged.empty())
    text += "\n" + sections.unchanged_title() + on_request(sections.unchanged);
  return with_verdict(comparison.gate, comparison.reason, text, width);
}

std::string comparison_markdown(const Comparison& comparison) {
  std::string text = markdown_verdict(comparison.gate, comparison.reason);
  text += comparison.differences.empty()
              ? kNoDifference
              : markdown_table(difference_cells(published(comparison.differences)), "lll");
  text += markdown_warnings(comparison.warnings);

  const auto folded = [](const std::string& title, const std::vector<Cells>& rows) {
    return folded_markdown_table(title, rows, Sections::kAlignment);
  };
  const Sections sections(comparison);
  if (!sections.notable.empty())
    text += "\n" + markdown_table(sections.notable, Sections::kAlignment);
  if (!sections.suspect.empty()) text += folded(sections.suspect_title(), sections.suspect);
  if (!sections.noisy.empty()) text += folded(sections.noisy_title(), sections.noisy);
  if (!sections.unchanged.empty()) text += folded(sections.unchanged_title(), sections.unchanged);
  return text;
}

}  // namespace graphbench
