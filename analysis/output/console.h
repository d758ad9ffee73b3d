#pragma once

#include "analysis/output/rows.h"

namespace graphbench {

/// The machine, Google Benchmark's table of rows, and the summary.
std::string run_console(const Run& run, const RowStyle& style, bool colour);

}  // namespace graphbench
