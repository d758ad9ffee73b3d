#pragma once

#include "analysis/compare/comparison.h"

namespace graphbench {

/// For runs of the suite on one GPU whose times cannot be judged, returns a shell command that
/// measures the undecided rows again. Returns an empty text if that would not help.
std::string settling_command(const Run& base, const Run& next, const Comparison& comparison,
                             const std::string& base_path);

}  // namespace graphbench
