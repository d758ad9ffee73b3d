#pragma once

#include "bench/cli/parsing.h"
#include "bench/protocol/request.h"
#include "model/result.h"

namespace graphbench::cli {

/// --replay and --graph.
void add_replay_flags(CLI::App& parser, protocol::ReplayChoice& replay);

/// Reads the recordings, so that a bad one is refused before any process starts, and makes their
/// paths absolute. Returns the facts and the notes of a run that replays them. Throws UsageError.
Context check_recordings(protocol::ReplayChoice& replay);

}  // namespace graphbench::cli
