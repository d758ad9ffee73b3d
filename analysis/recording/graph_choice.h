#pragma once

#include <filesystem>

#include "analysis/recording/recording.h"

/// Which of a recording's graphs get rows. A graph's use is its launches times its nodes.
namespace graphbench {

using GraphList = std::vector<const Recording::Graph*>;

/// The `from` of its rows: the file's name without its folder and its extension.
std::string recording_name(const std::filesystem::path& file);

/// By use, the greatest first. `choice` is "all", numbers with commas between, or empty for the few
/// that do most of the program's work. Throws UsageError.
GraphList choose_graphs(const Recording& recording, const std::string& choice);

/// The same for a command that works on one. Empty means the most used.
const Recording::Graph& choose_one_graph(const Recording& recording, const std::string& choice);

/// Those that the program launched, as far as one pass over them stays short. Empty unless there
/// are two.
GraphList graphs_in_rotation(const Recording& recording);

/// Such as "1624 nodes (1591 kernel, 1 memcpy, 32 memset)".
std::string nodes_text(const Skeleton& skeleton);

}  // namespace graphbench
