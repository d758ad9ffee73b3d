#pragma once

#include "analysis/audit/evidence.h"
#include "bench/process/supervisor.h"
#include "model/audit.h"

namespace graphbench::runner {

/// How much an audit covers. `stored` is for a results file, and adds the places of the counted
/// calls.
enum class Extent { start, start_and_steps, stored };

/// Examines the evidence, with addr2line to read the symbols of native code.
Audit examine_with_symbols(const audit::Evidence& evidence, const Executor& execute, Extent extent);

}  // namespace graphbench::runner
