#pragma once

#include "bench/runner/side.h"

namespace graphbench::runner {

/// Runs the NVML probe, and records what it finds under keys that end in `suffix`. A probe that
/// fails or freezes is recorded as that. Returns warnings about what may disturb the figures.
std::vector<std::string> record_gpu_state(Side& side, const std::string& suffix,
                                          const Executor& execute, Nanoseconds phase_timeout);

/// Whether the first probe got its answers.
bool has_gpu_state(const Run& run);

}  // namespace graphbench::runner
