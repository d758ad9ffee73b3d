#pragma once

#include "bench/worker/registry.h"
#include "bench/worker/session.h"

namespace graphbench::worker {

/// Registers the row with Google Benchmark, as a fixture with manual time. Both arguments must
/// outlive the run.
void register_fixture(const Entry& entry, Session& session);

}  // namespace graphbench::worker
