#pragma once

#include "analysis/trends/fleet.h"

namespace graphbench {

/// Marks the nodes whose files are stale, and adds a failed one for each that is expected and has
/// no file. `nodes` has one for each of the `runs`, in their order.
void judge_presence(const std::vector<RunDigest>& runs, const FleetExpectations& expected,
                    std::vector<Node>& nodes);

}  // namespace graphbench
