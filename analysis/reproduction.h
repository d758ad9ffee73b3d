#pragma once

#include "analysis/result.h"

/// What to do about a lifecycle row that failed.
namespace graphbench {

/// The shell command that runs this row alone, in the run's set-up.
std::string reproducing_command(const Run& run, const std::string& name);

/// Empty if none is known.
std::string known_workaround(std::string_view name);

}  // namespace graphbench
