#pragma once

#include "analysis/compare/comparison.h"

namespace graphbench {

/// If a program's comparison fails, this makes its reason what was lost, and gives it its causes.
void word_program_verdict(const Run& base, const Run& next, Comparison& comparison);

/// For a pass: the slowdown of a program's steps that it would have caught, or that it judged none.
/// Nothing if it has neither steps nor counts.
std::optional<std::string> reach_of_program(const Comparison& comparison);

}  // namespace graphbench
