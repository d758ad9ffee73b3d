#pragma once

#include "analysis/compare/comparison.h"

namespace graphbench {

/// If a program's comparison fails, replaces its reason with what got worse, and fills in its
/// causes.
void word_program_verdict(const Run& base, const Run& next, Comparison& comparison);

/// A clause for the reason of a pass. It gives the slowdown of the program's steps that would have
/// been caught, or says that no time was compared. Returns nothing if neither applies.
std::optional<std::string> reach_of_program(const Comparison& comparison);

}  // namespace graphbench
