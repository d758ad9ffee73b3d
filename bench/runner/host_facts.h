#pragma once

#include "analysis/result.h"
#include "bench/runner/setup.h"

namespace graphbench::runner {

std::string host_name();

/// A run with no results yet, whose context holds all that is known without touching a GPU.
Run describe_host(const Setup& setup);

/// Replaces {host} by the host's name, and {device} by --device or, under CUDA_VISIBLE_DEVICES, by
/// the entry there that it chooses.
std::string with_placeholders_filled(std::string path, const Setup& setup);

/// What the run cost: its time, the part of that in which a worker was alive, and the runner's own
/// CPU time and memory.
Context describe_cost(Nanoseconds elapsed, Nanoseconds in_workers);

}  // namespace graphbench::runner
