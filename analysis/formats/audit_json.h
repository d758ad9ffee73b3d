#pragma once

#include "analysis/formats/json_output.h"
#include "model/audit.h"
#include "model/result.h"

namespace graphbench {

/// docs/audit.md has the format.
OutputJson audit_json(const Audit& audit);

/// The value of the fact kAuditKey: the same JSON, on one line.
std::string audit_fact(const Audit& audit);

/// Returns nothing if the run has no stored audit. Throws UsageError if the audit is damaged.
std::optional<Audit> stored_audit(const Run& run);

}  // namespace graphbench
