#pragma once

#include "analysis/trends/fleet.h"

namespace graphbench {

/// Marks the nodes whose files are stale, and adds a failed node for each expected one that has no
/// file. On entry, `nodes` has one node for each of the `runs`, in the same order.
void judge_presence(const std::vector<RunDigest>& runs, const FleetExpectations& expected,
                    std::vector<Node>& nodes);

}  // namespace graphbench
