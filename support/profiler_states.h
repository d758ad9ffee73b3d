#pragma once

#include <string_view>

/// The profiler states that code outside the worker knows by name.
namespace graphbench {

inline constexpr std::string_view kNoProfiler = "none";
/// Stands in for `none` when graphbench itself was started under a profiler.
inline constexpr std::string_view kExternalProfiler = "external";
inline constexpr std::string_view kNsysGraph = "nsys-graph";
inline constexpr std::string_view kNsysNode = "nsys-node";
inline constexpr std::string_view kNcu = "ncu";
inline constexpr std::string_view kSanitizer = "sanitizer";

constexpr bool is_cupti_state(std::string_view state) {
  return state.starts_with("cupti-");
}

constexpr bool is_nsys_state(std::string_view state) {
  return state == kNsysGraph || state == kNsysNode;
}

/// These tools replay or instrument kernels, so the result is whether the work survives them.
constexpr bool is_survival_state(std::string_view state) {
  return state == kNcu || state == kSanitizer;
}

}  // namespace graphbench
