#pragma once

#include "analysis/result.h"

namespace graphbench {

/// Google Benchmark JSON with one plain row for each benchmark that has a time, for the dashboards
/// that read only `real_time` and take every row for a benchmark.
std::string medians_json(const Run& run);

}  // namespace graphbench
