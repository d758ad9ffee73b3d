#pragma once

/// The phases of a start that more than one of graphbench's executables refers to by name. A worker
/// may enter other phases too.
namespace graphbench {

inline constexpr const char* kProcessPhase = "Process";
inline constexpr const char* kAttachPhase = "ProfilerAttach";
inline constexpr const char* kCuInitPhase = "cuInit";
inline constexpr const char* kContextPhase = "Context";
inline constexpr const char* kModulePhase = "ModuleLoad";
inline constexpr const char* kTotalPhase = "Total";
inline constexpr const char* kExitPhase = "Exit";

/// A worker that holds a context for `doctor` repeats this until it is killed.
inline constexpr const char* kHeartbeatPhase = "Heartbeat";

// Only in a user's program.
inline constexpr const char* kBeforeDriverPhase = "BeforeDriver";
/// The time after the entry to cuInit that belongs to no observed phase. Its CPU time is not known,
/// because it cannot be told apart from that of the program's other processes.
inline constexpr const char* kRestPhase = "Rest";

}  // namespace graphbench
