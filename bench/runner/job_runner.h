#pragma once

#include "bench/runner/plan.h"
#include "bench/runner/setup.h"

namespace graphbench::runner {

/// Runs a job's worker as its rows ask: in their environment, on their GPUs, with a private JIT
/// cache, under a tool, or as several copies at once. Of several, it returns the one that fared
/// worst. Throws UsageError if traces cannot be kept.
Transcript run_worker(const Job& job, Setup setup, Supervision supervision,
                      const Executor& execute);

/// The CUDA_VISIBLE_DEVICES that shows only the given ones of the GPUs visible in `environment`.
std::string visible_devices(const Environment& environment, const std::vector<int>& gpus);

/// The set-up with only those GPUs visible, and the first of them chosen. None changes nothing.
Setup seeing_only(Setup setup, const std::vector<int>& gpus);

}  // namespace graphbench::runner
