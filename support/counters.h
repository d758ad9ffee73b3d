#pragma once

/// The names of the counters that workers and the runner write, and analysis reads.
namespace graphbench {

/// Each process's time for fixed work that uses no CUDA.
inline constexpr const char* kControlCounter = "control_us";

inline constexpr const char* kUserCounter = "user_us";
inline constexpr const char* kSystemCounter = "system_us";

}  // namespace graphbench
