#pragma once

#include "analysis/trace/summary.h"
#include "model/process_start.h"

/// The start of a program's process, by phase.
namespace graphbench::trace {

/// Returns the phase's name for a start-up call, the case's name for a graph call, or else Rest.
const char* phase_of(Call call);

/// The phase of a start-up call in flight, or of one that failed the start, or else Rest.
const char* startup_phase_at_end(const ProcessSummary& process);

/// The process that spent longest in the driver's start-up calls. Null if none called it.
const ProcessSummary* slowest_start(const std::vector<ProcessSummary>& processes, Nanoseconds end);

/// Returns the phases in order, from BeforeDriver to Rest. Their wall times sum to the command's.
std::vector<std::pair<std::string, Clocks>> phase_times(const ProcessSummary& process,
                                                        const CommandSpan& command);

ProcessStart describe_start(const Rank& rank, const CommandSpan& command);

}  // namespace graphbench::trace
