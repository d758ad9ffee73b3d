#pragma once

#include "analysis/compare/times.h"

/// What a reader should know before trusting a comparison. None of it changes a verdict.
namespace graphbench {

/// The run's caveats and notes, each beginning with `side`.
std::vector<std::string> run_warnings(std::string_view side, const Run& run);

/// Whether the host's speed changed between the runs.
std::vector<std::string> drift_warnings(const std::vector<TimedRow>& rows);

std::vector<std::string> policy_warnings(const Policy& policy, const Run& base, const Run& next);

}  // namespace graphbench
