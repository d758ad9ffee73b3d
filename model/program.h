#pragma once

#include "model/fingerprint.h"
#include "model/result.h"

/// The rows of a user's program. docs/programs.md says what each one times.
namespace graphbench {

inline constexpr const char* kProgramFamily = "Program/";

// A program has these cases as well as one for each phase of its start.
inline constexpr const char* kFirstRunCase = "FirstRun";
inline constexpr const char* kCaptureCase = "Capture";
inline constexpr const char* kInstantiateCase = "Instantiate";
inline constexpr const char* kFirstLaunchCase = "FirstLaunch";
inline constexpr const char* kLaunchCallCase = "LaunchCall";
inline constexpr const char* kUpdateCase = "Update";
inline constexpr const char* kDeviceTimeCase = "DeviceTime";
inline constexpr const char* kSteadyCase = "Steady";
inline constexpr const char* kStepCase = "Step";
/// With a `graph` axis, Step is the time from one launch of that graph to the next, which need not
/// be a step of the program.
inline constexpr const char* kIntervalCase = kStepCase;
inline constexpr const char* kDeviceBytesCase = "DeviceBytes";
inline constexpr const char* kHostBytesCase = "HostBytes";
inline constexpr const char* kRangeCase = "Range";
inline constexpr const char* kReadyCase = "Ready";
inline constexpr const char* kClientCase = "Client";
inline constexpr const char* kCountCase = "Count";
inline constexpr const char* kGrowthCase = "GrowthBytes";

inline constexpr const char* kGraphAxis = "graph";
inline constexpr const char* kNameAxis = "name";
inline constexpr const char* kRankAxis = "rank";
inline constexpr const char* kCountedAxis = "of";
/// These values of the `graph` axis stand for all graphs together, and for the graphs past the
/// limit.
inline constexpr const char* kAllGraphs = "all";
inline constexpr const char* kOtherGraphs = "rest";

inline constexpr const char* kNodesCounter = "nodes";
/// The counter for one kind of node is the kind's name plus this suffix.
inline constexpr const char* kNodeKindSuffix = "_nodes";
inline constexpr const char* kGraphsCounter = "graphs";
inline constexpr const char* kLaunchesCounter = "launches";
inline constexpr const char* kFailedUpdatesCounter = "failed_updates";
/// The total time of the calls whose median is the row's value.
inline constexpr const char* kSumCounter = "total_us";
/// On a row that stands for several ranks: the rank whose value the row shows.
inline constexpr const char* kSlowestRankCounter = "slowest_rank";
/// The first is set on Total if the program attached a CUPTI of its own. The others are on
/// LaunchCall, and time the last calls before that attach and the last calls of the run.
inline constexpr const char* kOwnProfilerCounter = "own_profiler";
inline constexpr const char* kBeforeProfilerCounter = "before_own_profiler_us";
inline constexpr const char* kAfterProfilerCounter = "after_own_profiler_us";
/// On a row that is a part of the steps, the start or the whole run: its share of that time.
inline constexpr const char* kShareCounter = "share";
/// On Range: the median, since that row's own value is the mean.
inline constexpr const char* kMedianCounter = "median_us";
/// On Total: the number of steps.
inline constexpr const char* kStepsCounter = "steps";
/// How many kernels ran, eagerly or in graphs. Total and the count of eager launches have the
/// number per step. The count also has the number for the whole run.
inline constexpr const char* kKernelsPerStepCounter = "kernels_per_step";
inline constexpr const char* kKernelsCounter = "kernels";
/// On a count: its mean per step, and its value in the first run.
inline constexpr const char* kPerStepCounter = "per_step";
inline constexpr const char* kFirstRunCounter = "first_run";

/// The counters that give a count in the passes of one loop.
struct LoopCounters {
  const char* per_pass;
  const char* counted_passes;
  const char* first_run_per_pass;
  const char* kernels_per_pass;
  const char* words;
};
inline constexpr LoopCounters kOfSteps = {kPerStepCounter, "counted_steps", "first_run_per_step",
                                          kKernelsPerStepCounter, " a step"};
/// Of a loop that comes before the steps and takes longer, as training does before an evaluation.
inline constexpr LoopCounters kOfEarlierLoop = {
    "per_earlier_pass", "counted_earlier_passes", "first_run_per_earlier_pass",
    "kernels_per_earlier_pass", " a pass of the longer loop before the steps"};

/// On GrowthBytes: 1 if the memory grew in each of the last three quarters of the steps.
inline constexpr const char* kSustainedCounter = "sustained";

/// The label of a Total sample whose run was stopped by --duration.
inline constexpr const char* kStoppedLabel = "stopped after --duration";

/// The end of a failure's detail if the program ended, or ran out of time, before it was ready.
inline constexpr const char* kNoReadyLine = "no line of its output matched --ready";

/// What a Count row counts.
enum class Counted : std::uint8_t {
  failed_updates,
  captures,
  instantiations,
  live_graphs,
  syncs,
  eager_launches,
  allocations,
  copies,
  updates,
  graph_launches
};

struct CountedInfo {
  Counted which;
  /// The value of the `of` axis in the row's name.
  const char* key;
  const char* words;
  /// Whether a rise of this count is a regression by itself.
  bool is_gated;
  /// The kind of audit finding that says what these calls cost. It is empty if there is none.
  const char* finding;
};

/// Indexed by Counted. If two counts rise together, the earlier one is more likely the cause.
inline constexpr std::array<CountedInfo, 10> kCounts = {{
    {Counted::failed_updates, "failed_updates", "failed updates of graphs", true, "failed_update"},
    {Counted::captures, "captures", "captures of graphs", true, "rebuild"},
    {Counted::instantiations, "instantiations", "instantiations of graphs", true, "rebuild"},
    {Counted::live_graphs, "live_graphs", "live graphs", true, "leak"},
    {Counted::syncs, "syncs", "waits for the GPU", true, "sync"},
    {Counted::eager_launches, "eager_launches", "launches outside graphs", true, "eager"},
    {Counted::allocations, "allocations", "allocations", false, ""},
    {Counted::copies, "copies", "copies", false, ""},
    {Counted::updates, "updates", "updates of graphs", false, ""},
    {Counted::graph_launches, "graph_launches", "launches of graphs", false, ""},
}};

/// Returns null if the row is not a count, or is a count that this release does not know.
const CountedInfo* counted_by(const Metric& metric);

/// Whether it times what the program's user waits for: its steps, its start or its client.
bool is_felt_by_user(const Metric& metric);

/// Whether it times a graph's capture, instantiation or first launch.
bool is_once_a_build(const Metric& metric);

/// The row's threshold, raised for a small part of a program to the slowdown that would cost the
/// whole program 2%.
double threshold_by_share(const Series& series);

/// Whether this is a program's row with a threshold above 10%, as when threshold_by_share() has
/// raised it. The sensitivity of such a row says nothing about the program as a whole.
bool is_small_part(const Metric& metric);

/// What ends a run's Ready: a line of output, a port that listens, or the first step. The row can
/// be compared only between runs in which this is equal.
std::string end_of_start(const Run& run);
inline constexpr const char* kOtherEndOfStart =
    "the starts end at different points; give the runs the same --ready and --client";

/// An empty series, with its name and its metric.
Series program_row(std::string_view which, std::string_view state,
                   const std::map<std::string, std::string>& axes = {});

/// Gives the row other axes or another state, and rebuilds its name.
void rename_program_row(Series& series, std::string_view state,
                        const std::map<std::string, std::string>& axes);

/// The N of a program's graph:N. 0 for any other row.
int graph_number(const Series& series);

Fingerprints fingerprints_of(const Run& run);

/// Brings the rows of a file from before version 0.3.0 to today's meaning.
void upgrade_program_rows(Run& run);

/// Renumbers the run's graphs to match the `known` ones. See pair_graphs().
void renumber_graphs(Run& run, Fingerprints& known);

/// If the program injected a tracer, its rows are not in the state `none` that was asked for. This
/// moves them from one state to the other.
void move_rows_of_injected_tracer(Run& run, std::string_view from, std::string_view to);

/// Stops gating the rows that fewer than half of a program's successful runs had. Such a row
/// depends on chance, or on the run's own data.
void ungate_occasional_rows(Run& run);

}  // namespace graphbench
