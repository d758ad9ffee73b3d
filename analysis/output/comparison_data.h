#pragma once

#include "analysis/compare/comparison.h"

/// A comparison for programs to read. Each has every row.
namespace graphbench {

std::string comparison_json(const Comparison& comparison);
std::string comparison_csv(const Comparison& comparison);
/// A test case for each row, and one for the whole, so that no comparison that fails looks green.
std::string comparison_junit(const Comparison& comparison);

}  // namespace graphbench
