#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/output/table.h"

/// A comparison for people to read. What differs comes first, then the worst rows.
namespace graphbench {

Cells comparison_heading();
Cells comparison_cells(const RowComparison& row);

/// Unchanged and skipped rows are only counted, unless `show_all`.
std::string comparison_table(const Comparison& comparison, bool show_all);

/// For a pull request. Unchanged rows are in a folded section.
std::string comparison_markdown(const Comparison& comparison);

}  // namespace graphbench
