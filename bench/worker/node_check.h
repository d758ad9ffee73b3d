#pragma once

#include "bench/protocol/request.h"
#include "bench/worker/timing/phases.h"

namespace graphbench::worker {

/// The work of `doctor --quick`: one start, and one graph on each GPU that is not busy.
void check_node(const protocol::Request& request, Phases& phases, const protocol::Sender& sender);

}  // namespace graphbench::worker
