#pragma once

/// How the runner and the tap, which the driver loads into a user's program, find each other.
/// Each process writes events to a file named for its pid. There a Milestone is the entry to a
/// phase, and a Span its end.
namespace graphbench::protocol {

inline constexpr const char* kTapFolderVariable = "GRAPHBENCH_INJECTION_FOLDER";
/// The CUPTI to load if the program has none of its own.
inline constexpr const char* kTapCuptiVariable = "GRAPHBENCH_INJECTION_CUPTI";
/// A fact: why CUPTI could not be attached.
inline constexpr const char* kTapErrorKey = "injection_error";

}  // namespace graphbench::protocol
