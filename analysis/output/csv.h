#pragma once

#include "analysis/output/rows.h"

namespace graphbench {

/// A quoted field that a spreadsheet shows as text, even if it begins like a formula.
std::string csv_text(std::string_view text);

/// Google Benchmark's CSV columns, then one for each counter.
std::string run_csv(const Run& run, const RowStyle& style);

}  // namespace graphbench
