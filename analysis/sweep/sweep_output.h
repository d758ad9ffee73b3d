#pragma once

#include "analysis/sweep/sweep.h"

/// A sweep's result as text. For people it is the verdict, the set-ups, and the rows by set-up.
namespace graphbench::sweep {

/// Of many rows, those with no finding are only counted, unless `show_all`.
std::string sweep_table(const Result& result, bool show_all, std::size_t width);
std::string sweep_markdown(const Result& result);
std::string sweep_page(const Result& result);

std::string sweep_json(const Result& result);
/// A line for each row in each set-up.
std::string sweep_csv(const Result& result);
/// A test case for each set-up, and one for the whole.
std::string sweep_junit(const Result& result);

}  // namespace graphbench::sweep
