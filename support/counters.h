#pragma once

/// The names of the counters that workers and the runner write, and analysis reads.
namespace graphbench {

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
