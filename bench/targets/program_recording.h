#pragma once

#include <filesystem>

#include "analysis/recording/recording.h"
#include "analysis/trace/summary.h"

namespace graphbench::runner {

/// The graphs that the tap kept of one process, as a recording within the limits. What does not fit
/// is listed in it. With `has_durations`, CUPTI traced the run.
Recording recorded_graphs(const std::filesystem::path& folder, const trace::ProcessSummary& process,
                          bool has_durations);

/// Gives the graphs of a traced run the times that the same graphs had in a run with no profiler.
void take_measured_times(const Recording& untraced, Recording& traced);

}  // namespace graphbench::runner
