#pragma once

#include "analysis/audit/evidence.h"
#include "analysis/audit/places.h"
#include "model/audit.h"

namespace graphbench::audit {

/// An audit that has only the start: its account, its findings, and what each cache saves.
Audit examine_start(const Evidence& evidence, const FindSourceLines& find_lines);

/// Whether the start loses enough to compiling that a second run should show if that recurs.
bool compiles_much(const Evidence& evidence);

}  // namespace graphbench::audit
