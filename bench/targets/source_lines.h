#pragma once

#include "analysis/audit/evidence.h"
#include "bench/process/supervisor.h"
#include "model/audit.h"

namespace graphbench::runner {

/// How much an audit has. One that is stored also has the places of its counted calls.
enum class Extent { start, start_and_steps, stored };

/// Examines the evidence, with addr2line to read the symbols of native code.
Audit examine_with_symbols(const audit::Evidence& evidence, const Executor& execute, Extent extent);

}  // namespace graphbench::runner
