#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>

/// A counter is a number that goes with a sample. These are the ones that analysis reads.
namespace graphbench {

using Counters = std::map<std::string, double>;

// A control is fixed work that uses no CUDA, and so shows how fast the host is. This one is timed
// once, after the row.
inline constexpr const char* kControlCounter = "control_us";
/// These controls are timed between the row's iterations. The first does arithmetic and system
/// calls, and the second fills memory.
inline constexpr const char* kCallsControlCounter = "control_calls_us";
inline constexpr const char* kMemoryControlCounter = "control_memory_us";
/// This control starts a large program. It is timed just before the worker of a start-up row
/// starts.
inline constexpr const char* kStartControlCounter = "control_start_us";
/// One plus the share of the host's CPUs that other processes used during that start.
inline constexpr const char* kLoadControlCounter = "control_load";

/// Equal in the two samples of an `ab` whose processes took turns.
inline constexpr const char* kPairCounter = "pair";
/// In a bisection: the step that took the sample, whatever its outcome.
inline constexpr const char* kStepCounter = "step";

// The slowest iteration, and the 99th percentile.
inline constexpr const char* kMaxCounter = "max_us";
inline constexpr const char* kP99Counter = "p99_us";

inline constexpr const char* kUserCounter = "user_us";
inline constexpr const char* kSystemCounter = "system_us";

// How many records of each kind a profiler delivered, and how many it dropped.
inline constexpr const char* kKernelRecords = "kernel_records";
inline constexpr const char* kGraphRecords = "graph_records";
inline constexpr const char* kApiRecords = "api_records";
inline constexpr const char* kDroppedRecords = "dropped_records";
/// With this prefix, each of those names gives the number of records that the checked work should
/// produce.
inline constexpr const char* kExpectedPrefix = "expected_";

/// Whether a counter of this name bears on a verdict.
inline bool is_judged_counter(std::string_view name) {
  constexpr std::array kNames = {kControlCounter,      kCallsControlCounter, kMemoryControlCounter,
                                 kStartControlCounter, kLoadControlCounter,  kPairCounter,
                                 kStepCounter,         kMaxCounter,          kP99Counter,
                                 kKernelRecords,       kGraphRecords,        kApiRecords,
                                 kDroppedRecords};
  return std::ranges::find(kNames, name) != kNames.end();
}

}  // namespace graphbench
