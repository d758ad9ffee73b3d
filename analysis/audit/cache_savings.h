#pragma once

#include "analysis/audit/evidence.h"

namespace graphbench::audit {

double compiling_time(const StartAccount& account, std::string_view compiler);

/// Returns what the cache saves for each compiler that took over 1% of the cold start, with the
/// largest saving first.
std::vector<CacheSaving> cache_savings(const StartAccount& cold, const WarmStart& warm);

}  // namespace graphbench::audit
