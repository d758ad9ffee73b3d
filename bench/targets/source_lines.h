#pragma once

#include "analysis/audit/evidence.h"
#include "bench/process/supervisor.h"
#include "model/audit.h"

namespace graphbench::runner {

/// Examines the evidence, with addr2line to read the symbols of native code. An audit that
/// `is_stored` also gets the places of its counted calls.
Audit examine_with_symbols(const audit::Evidence& evidence, const Executor& execute,
                           bool is_stored = false);

}  // namespace graphbench::runner
