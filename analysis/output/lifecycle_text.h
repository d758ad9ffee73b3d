#pragma once

#include "analysis/result.h"

/// Both are empty if the run has nothing of the kind.
namespace graphbench {

/// The matrix of failure rates by case and profiler, and what else those cases measure.
std::string lifecycle_text(const Run& run);

/// For each lifecycle row that failed: where and how, its Xids, the command that reproduces it, and
/// any known workaround.
std::string lifecycle_advice(const Run& run);

}  // namespace graphbench
