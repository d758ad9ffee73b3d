#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/compare/description.h"

/// A comparison as text. For people it is the verdict, what differs, and the worst rows.
namespace graphbench {

/// Describes the comparison without the user's whole command. In each table, a row's name is the
/// second cell and its reason the last.
Description published_description(const Comparison& comparison);

/// One screen. Most rows are only counted, unless `show_all`.
std::string comparison_table(const Comparison& comparison, bool show_all,
                             std::size_t width = kLogWidth);

/// For a pull request. The suite's other rows are in folded sections, and with `show_all` so are a
/// program's, which may be thousands.
std::string comparison_markdown(const Comparison& comparison, bool show_all = false);

// These two formats are for programs to read, and list every row.

std::string comparison_json(const Comparison& comparison);
std::string comparison_csv(const Comparison& comparison);
/// A test case for each row, and one for the whole, so that no comparison that fails looks green.
std::string comparison_junit(const Comparison& comparison);

}  // namespace graphbench
