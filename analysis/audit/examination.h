#pragma once

#include "analysis/audit/evidence.h"
#include "analysis/audit/places.h"
#include "model/audit.h"

namespace graphbench::audit {

/// Audits a run. With several ranks, it reports the one that loses most. docs/audit.md has the
/// method. Only with `read_line` does it add the places of all counted calls, which a comparison
/// needs.
Audit examine(const Evidence& evidence, const FindSourceLines& find_lines,
              const ReadSourceLine& read_line = {});

}  // namespace graphbench::audit
