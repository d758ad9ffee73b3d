#pragma once

#include <filesystem>

#include "analysis/recording/recording.h"

/// Which of a recording's graphs get rows. A graph's use is its launches times its nodes.
namespace graphbench {

using GraphList = std::vector<const Recording::Graph*>;

/// Returns the `from` axis of a recording's rows: the file's name without its folder and extension.
std::string recording_name(const std::filesystem::path& file);

/// `choice` is "all", numbers with commas between, or empty for the few graphs that do most of the
/// program's work. Numbered graphs keep their order, and others come most used first. Throws
/// UsageError.
GraphList choose_graphs(const Recording& recording, const std::string& choice);

/// Like choose_graphs(), for a command that works on one graph. An empty choice gives the most
/// used.
const Recording::Graph& choose_one_graph(const Recording& recording, const std::string& choice);

/// Returns the graphs that the program launched, most used first, for as long as one pass over them
/// stays short. The list is empty unless that gives at least two.
GraphList graphs_in_rotation(const Recording& recording);

/// Such as "1624 nodes (1591 kernel, 1 memcpy, 32 memset)".
std::string nodes_text(const Skeleton& skeleton);

}  // namespace graphbench
