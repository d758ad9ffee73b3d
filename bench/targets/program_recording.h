#pragma once

#include <filesystem>

#include "analysis/recording/recording.h"
#include "analysis/trace/summary.h"

namespace graphbench::runner {

/// Makes a recording of the graphs that the tap kept of one process. Whatever does not fit a
/// recording's limits is listed in it as omitted. `has_durations` says that CUPTI traced the run.
Recording recorded_graphs(const std::filesystem::path& folder, const trace::ProcessSummary& process,
                          bool has_durations);

/// Gives the graphs of a traced run the times that the same graphs had in a run with no profiler.
void take_measured_times(const Recording& untraced, Recording& traced);

}  // namespace graphbench::runner
