#pragma once

#include "analysis/recording/recording.h"

namespace graphbench {

/// The text of a CUDA file. All that comes from the recording is in it as numbers, or inside string
/// literals.
std::string reproducer_source(const Recording& recording, const Recording::Graph& graph);

}  // namespace graphbench
