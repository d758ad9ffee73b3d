#pragma once

#include "model/fingerprint.h"
#include "model/result.h"

/// The rows of a user's program. docs/programs.md says what each one times.
namespace graphbench {

inline constexpr const char* kProgramFamily = "Program/";

// The cases beside the phases of a start.
inline constexpr const char* kFirstRunCase = "FirstRun";
inline constexpr const char* kCaptureCase = "Capture";
inline constexpr const char* kInstantiateCase = "Instantiate";
inline constexpr const char* kFirstLaunchCase = "FirstLaunch";
inline constexpr const char* kLaunchCallCase = "LaunchCall";
inline constexpr const char* kUpdateCase = "Update";
inline constexpr const char* kDeviceTimeCase = "DeviceTime";
inline constexpr const char* kSteadyCase = "Steady";
inline constexpr const char* kStepCase = "Step";
/// With a graph's axis, that name is of the time from one launch to the next, which need be no
/// step.
inline constexpr const char* kIntervalCase = kStepCase;
inline constexpr const char* kDeviceBytesCase = "DeviceBytes";
inline constexpr const char* kHostBytesCase = "HostBytes";
inline constexpr const char* kRangeCase = "Range";

inline constexpr const char* kGraphAxis = "graph";
inline constexpr const char* kNameAxis = "name";
inline constexpr const char* kRankAxis = "rank";
/// In place of a graph's number: the totals, and the graphs past the limit.
inline constexpr const char* kAllGraphs = "all";
inline constexpr const char* kOtherGraphs = "rest";

inline constexpr const char* kNodesCounter = "nodes";
/// After a kind of node.
inline constexpr const char* kNodeKindSuffix = "_nodes";
inline constexpr const char* kGraphsCounter = "graphs";
inline constexpr const char* kLaunchesCounter = "launches";
inline constexpr const char* kFailedUpdatesCounter = "failed_updates";
/// Of all the calls of which the row's value is the median.
inline constexpr const char* kSumCounter = "total_us";
/// On a row that stands for several ranks: whose value it has.
inline constexpr const char* kSlowestRankCounter = "slowest_rank";
/// On Total: the program attached a CUPTI of its own. On LaunchCall: the last calls before that,
/// and the last of the run.
inline constexpr const char* kOwnProfilerCounter = "own_profiler";
inline constexpr const char* kBeforeProfilerCounter = "before_own_profiler_us";
inline constexpr const char* kAfterProfilerCounter = "after_own_profiler_us";

/// An empty series, with its name and its metric.
Series program_row(std::string_view which, std::string_view state,
                   const std::map<std::string, std::string>& axes = {});

/// The same row with other axes, or in another state.
void rename_program_row(Series& series, std::string_view state,
                        const std::map<std::string, std::string>& axes);

/// The N of a program's graph:N. 0 for any other row.
int graph_number(const Series& series);

Fingerprints fingerprints_of(const Run& run);

/// Gives the run's graphs the numbers that they have among the `known` ones. See pair_graphs().
void renumber_graphs(Run& run, Fingerprints& known);

/// If the program injected a tracer, its rows are not in the state `none` that was asked for. This
/// moves them from one state to the other.
void move_rows_of_injected_tracer(Run& run, std::string_view from, std::string_view to);

/// A row that under half of a program's good runs had depends on chance, or on the run's own
/// data. This takes such rows out of the gate.
void ungate_occasional_rows(Run& run);

}  // namespace graphbench
