#pragma once

#include "analysis/audit/evidence.h"

namespace graphbench::audit {

double compiling_time(const StartAccount& account, std::string_view compiler);

/// For each compiler that took a hundredth of the cold start. The most saved first.
std::vector<CacheSaving> cache_savings(const StartAccount& cold, const WarmStart& warm);

}  // namespace graphbench::audit
