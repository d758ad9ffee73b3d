#pragma once

#include <map>

#include "bench/protocol/recorded_graph.h"

namespace graphbench::runner {

/// How many nodes or calls each remark applies to.
using Omissions = std::map<std::string, std::uint64_t>;

/// Turns what the tap counted into what the graph usually does: the mean duration of each kernel,
/// the outcome of each conditional node, and the updates that come before a launch.
Skeleton recorded_skeleton(protocol::RecordedGraph& graph, std::uint64_t launches,
                           std::uint64_t updated_launches, Omissions& omissions);

}  // namespace graphbench::runner
