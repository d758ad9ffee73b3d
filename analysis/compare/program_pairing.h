#pragma once

#include "model/result.h"

namespace graphbench {

/// Renames the rows of two runs of a program, so that rows which measure the same thing have the
/// same name. Graphs get the base's numbers. Rows under a tracer that the program injected move to
/// the state `none`, so that the tracer is judged like any other change.
void pair_program_rows(Run& base, Run& next);

}  // namespace graphbench
