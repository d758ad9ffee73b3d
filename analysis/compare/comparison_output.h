#pragma once

#include "analysis/compare/comparison.h"
#include "support/display.h"

/// A comparison as text. For people it is the verdict, what differs, and the worst rows.
namespace graphbench {

Cells comparison_heading();
Cells comparison_cells(const RowComparison& row);

/// One screen. Most rows are only counted, unless `show_all`.
std::string comparison_table(const Comparison& comparison, bool show_all,
                             std::size_t width = kLogWidth);

/// The verdict before `body`, with any causes, and on one line after it, where a script or a long
/// log ends.
std::string with_verdict(Gate gate, const std::string& reason, const std::string& body,
                         std::size_t width, const std::vector<std::string>& causes = {});

/// For a pull request. The suite's other rows are in folded sections, and with `show_all` so are a
/// program's, which may be thousands.
std::string comparison_markdown(const Comparison& comparison, bool show_all = false);

// Its parts, which a sweep has too. A table's first row is its heading.

std::string markdown_verdict(Gate gate, const std::string& reason);
std::string markdown_warnings(const std::vector<std::string>& warnings);
std::string markdown_table(const std::vector<Cells>& rows, std::string_view alignment);
std::string folded_markdown_table(const std::string& title, const std::vector<Cells>& rows,
                                  std::string_view alignment);

// For programs to read. Each has every row.

std::string comparison_json(const Comparison& comparison);
std::string comparison_csv(const Comparison& comparison);
/// A test case for each row, and one for the whole, so that no comparison that fails looks green.
std::string comparison_junit(const Comparison& comparison);

}  // namespace graphbench
