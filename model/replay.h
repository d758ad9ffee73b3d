#pragma once

/// The rows of a recording. docs/replay.md says what each one times.
namespace graphbench {

/// The key that marks a recording's file, and gives its version.
inline constexpr const char* kRecordingSchemaKey = "graphbench_recording_schema";

inline constexpr const char* kReplayFamily = "Replay/";

// The cases beside those that a program has too.
inline constexpr const char* kBuildCase = "Build";
inline constexpr const char* kFirstInstantiateCase = "FirstInstantiate";
inline constexpr const char* kRoundTripCase = "RoundTrip";

/// Among a recording's measured times, beside the cases of a program.
inline constexpr const char* kRepeatedInstantiation = "InstantiateAgain";

/// The recording's name.
inline constexpr const char* kFromAxis = "from";
/// The feature that `explain` has removed.
inline constexpr const char* kWithoutAxis = "without";
/// In place of a graph's number: all of them in turn.
inline constexpr const char* kRotation = "rotation";

/// The nodes that lost a feature which this GPU lacks.
inline constexpr const char* kAdaptedCounter = "adapted_nodes";

/// Before a recording's name, the key of a fact that differs if its content does.
inline constexpr const char* kRecordingPrefix = "recording_";

}  // namespace graphbench
