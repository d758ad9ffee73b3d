#pragma once

#include "model/result.h"

namespace graphbench {

/// Renames the rows of two runs of a program, so that those which measure the same have one name:
/// graphs get the base's numbers, and a tracer that the program injected is a change like any
/// other.
void pair_program_rows(Run& base, Run& next);

}  // namespace graphbench
