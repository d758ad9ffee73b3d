#pragma once

#include <map>
#include <string>

/// A counter is a number that goes with a sample. These are the ones that analysis reads.
namespace graphbench {

using Counters = std::map<std::string, double>;

/// Each process's time for fixed work that uses no CUDA.
inline constexpr const char* kControlCounter = "control_us";

inline constexpr const char* kUserCounter = "user_us";
inline constexpr const char* kSystemCounter = "system_us";

// What a profiler recorded.
inline constexpr const char* kKernelRecords = "kernel_records";
inline constexpr const char* kGraphRecords = "graph_records";
inline constexpr const char* kApiRecords = "api_records";
inline constexpr const char* kDroppedRecords = "dropped_records";
/// Before one of those names: how many the work that was checked must give.
inline constexpr const char* kExpectedPrefix = "expected_";

}  // namespace graphbench
