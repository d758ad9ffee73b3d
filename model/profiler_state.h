#pragma once

#include <array>
#include <string_view>

/// A profiler state says which profiler a process is under, or was. docs/profilers.md lists them.
namespace graphbench {

using ProfilerState = std::string_view;

inline constexpr ProfilerState kNoProfiler = "none";
/// Stands in for `none` when graphbench itself was started under a profiler.
inline constexpr ProfilerState kExternalProfiler = "external";
inline constexpr ProfilerState kCuptiKernel = "cupti-kernel";
inline constexpr ProfilerState kCuptiStopped = "cupti-stopped";
inline constexpr ProfilerState kCuptiFinalized = "cupti-finalized";
inline constexpr ProfilerState kCuptiGraph = "cupti-graph";
inline constexpr ProfilerState kCuptiCallbacks = "cupti-callbacks";
inline constexpr ProfilerState kCuptiLate = "cupti-late";
inline constexpr ProfilerState kNsysGraph = "nsys-graph";
inline constexpr ProfilerState kNsysNode = "nsys-node";
inline constexpr ProfilerState kNcu = "ncu";
inline constexpr ProfilerState kSanitizer = "sanitizer";

inline constexpr std::array kProfilerStates = {
    kNoProfiler, kExternalProfiler, kCuptiKernel, kCuptiStopped, kCuptiFinalized,
    kCuptiGraph, kCuptiCallbacks,   kCuptiLate,   kNsysGraph,    kNsysNode,
    kNcu,        kSanitizer};

constexpr bool is_cupti_state(ProfilerState state) {
  return state.starts_with("cupti-");
}

constexpr bool is_nsys_state(ProfilerState state) {
  return state == kNsysGraph || state == kNsysNode;
}

/// These tools replay or instrument kernels, so the result is whether the work survives them.
constexpr bool is_survival_state(ProfilerState state) {
  return state == kNcu || state == kSanitizer;
}

/// Whether the runner starts the worker under a tool.
constexpr bool is_tool_state(ProfilerState state) {
  return is_nsys_state(state) || is_survival_state(state);
}

}  // namespace graphbench
