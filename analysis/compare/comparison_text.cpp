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

using Part = Description::Part;
using Shown = Description::Shown;

Part empty_row_table(Shown shown) {
  return {.table = {{"Verdict", "Benchmark", "Base", "New", "Ratio", "95% interval", "Reason"}},
          .alignment = "llrrrrl",
          .shown = shown};
}

void add_row(const RowComparison& row, Part& part) {
  const auto time = [&](std::optional<double> value) {
    return value ? value_text(row.metric.unit, *value) : "";
  };
  const std::string interval =
      row.interval ? ratio_text(row.interval->front()) + " to " + ratio_text(row.interval->back())
                   : "";
  if (row.judgement.gate != Gate::pass) part.bad_cells.emplace(part.table.size(), 0);
  part.table.push_back({std::string(verdict_name(row.judgement.verdict)), row.name,
                        time(row.base_ns), time(row.new_ns),
                        row.ratio ? ratio_text(*row.ratio) : "", interval, row.judgement.text()});
}

/// Groups the rows by how much they matter. The open tables fit on one screen.
std::vector<Part> rows_by_concern(const Comparison& comparison) {
  constexpr std::size_t kRowsOnAScreen = 10;
  // A program has many rows, and most of them say the same, so fewer are shown.
  std::size_t room = comparison.is_of_program ? kRowsOnAScreen / 3 : kRowsOnAScreen;
  const Shown closed = comparison.is_of_program ? Shown::title_only : Shown::folded;
  Part notable = empty_row_table(Shown::open);
  Part suspect = notable;
  Part further = empty_row_table(closed);
  Part noisy = further;
  Part unchanged = further;
  std::string_view unchanged_noun = "unchanged row";
  for (const RowComparison& row : comparison.rows) {
    const Verdict verdict = row.judgement.verdict;
    const bool is_bad = row.judgement.gate != Gate::pass || row.has_failures;
    const bool is_unsure = !is_bad && verdict == Verdict::inconclusive;
    if (is_unsure && !row.looks_slower) {
      add_row(row, noisy);
    } else if (!is_bad && verdict >= Verdict::skipped) {
      if (verdict == Verdict::skipped) unchanged_noun = "unchanged or skipped row";
      add_row(row, unchanged);
    } else if (room == 0) {
      add_row(row, further);
    } else {
      --room;
      add_row(row, is_unsure ? suspect : notable);
    }
  }
  const auto count = [](const Part& part, std::string_view noun) {
    return counted(part.table.size() - 1, noun);
  };
  suspect.title = count(suspect, "row") +
                  " that may be slower, but too noisy to settle (these count only under --strict)";
  further.title = count(further, "further row") + " with a finding";
  noisy.title = count(noisy, "row") + " with no sign of a slowdown, but too noisy to settle";
  unchanged.title = count(unchanged, unchanged_noun);
  return {notable, suspect, further, noisy, unchanged};
}

/// The causes already explain why a program fails, so its failing rows are only listed by name and
/// rule, which is what a policy needs.
Part rows_of_failing_program(const Comparison& comparison) {
  Part part = empty_row_table(Shown::title_only);
  std::vector<const RowComparison*> failing;
  for (const RowComparison& row : comparison.rows) {
    add_row(row, part);
    if (row.judgement.gate == Gate::fail) failing.push_back(&row);
  }
  std::ranges::stable_sort(failing, {}, [](const RowComparison* row) {
    const Metric& metric = row->metric;
    return std::tuple(row->judgement.verdict, metric.unit != Unit::count, !is_felt_by_user(metric));
  });
  std::vector<std::string> names(failing.size());
  std::ranges::transform(failing, names.begin(), [](const RowComparison* row) {
    return with_rule(row->name, row->judgement.rule);
  });
  part.title = fmt::format("Failing rows: {}, of {}", first_few(names),
                           counted(comparison.rows.size(), "row"));
  return part;
}

Description describe(const Comparison& comparison, const std::vector<Difference>& differences) {
  Description description{comparison.gate, comparison.reason, comparison.causes,
                          comparison.warnings};
  std::vector<Part>& parts = description.parts;
  parts.push_back({differences.empty() ? "The runs record no difference in machine or set-up."
                                       : "What differs"});
  for (const Difference& each : differences) parts.back().items.push_back(difference_text(each));
  if (comparison.is_of_program && comparison.gate == Gate::fail) {
    parts.push_back(rows_of_failing_program(comparison));
  } else {
    std::ranges::move(rows_by_concern(comparison), std::back_inserter(parts));
  }
  return description;
}

}  // namespace

Description published_description(const Comparison& comparison) {
  return describe(comparison, published(comparison.differences));
}

std::string comparison_table(const Comparison& comparison, bool show_all, std::size_t width) {
  // The settling command contains the user's paths, so only the terminal shows it.
  return terminal_text(describe(comparison, comparison.differences), show_all, width,
                       comparison.command.empty() ? ""
                                                  : "\nTo settle it, on that machine:\n  " +
                                                        printable(comparison.command) + "\n");
}

std::string comparison_markdown(const Comparison& comparison, bool show_all) {
  return markdown_document(published_description(comparison), show_all);
}

}  // namespace graphbench
