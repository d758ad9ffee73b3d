#pragma once

/// The rows of a recording. docs/replay.md says what each one times.
namespace graphbench {

/// The key that marks a recording's file, and gives its version.
inline constexpr const char* kRecordingSchemaKey = "graphbench_recording_schema";

inline constexpr const char* kReplayFamily = "Replay/";

// A replay has these cases as well as some of those in model/program.h.
inline constexpr const char* kBuildCase = "Build";
inline constexpr const char* kFirstInstantiateCase = "FirstInstantiate";
inline constexpr const char* kRoundTripCase = "RoundTrip";

/// A key of a recording's measured times. The other keys are cases of a program.
inline constexpr const char* kRepeatedInstantiation = "InstantiateAgain";

/// The recording's name.
inline constexpr const char* kFromAxis = "from";
/// The feature that `explain` has removed.
inline constexpr const char* kWithoutAxis = "without";
/// This value of the `graph` axis stands for launching all the graphs in turn.
inline constexpr const char* kRotation = "rotation";

/// The nodes that lost a feature which this GPU lacks.
inline constexpr const char* kAdaptedCounter = "adapted_nodes";

/// This prefix plus a recording's name is the key of a fact that changes with the recording's
/// content.
inline constexpr const char* kRecordingPrefix = "recording_";

}  // namespace graphbench
